package dev.penstock.internal.exec.duckdb;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.compute.KernelFusion;
import dev.penstock.internal.exec.duckdb.vector.DuckDbLiterals;
import dev.penstock.internal.exec.duckdb.vector.DuckDbTypes;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Term.WindowCall;
import dev.penstock.internal.sql.plan.WindowSpec;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes terms as DuckDB SQL. */
final class TermSqlWriter {
    private static final Pattern HOLE = Pattern.compile("\\{(?:(\\d+)(\\?)?|type)}");

    /** An argument longer than this is named once, not repeated. Otherwise nested calls would grow exponentially. */
    private static final int LONGEST_REPEATED_ARGUMENT = 600;

    /** The placeholder for an argument while a call's body is written. Control characters occur nowhere else in the SQL. */
    private static final Pattern PLACEHOLDER = Pattern.compile("\1(\\d+)\2");

    /** SQL that needs no further parentheses. A condition is a BOOLEAN, whatever its ClickHouse type. */
    private record Written(String sql, boolean isCondition) {}

    private final RelationSqlWriter relations;
    private final JavaInputs inputs;
    private final boolean keepsOrder;
    private final IdentityHashMap<Argument, Written> placeholders = new IdentityHashMap<>();
    private final Set<Long> usedInLambdas = new HashSet<>();
    private int subqueries;
    private int kernels;
    private int volatileCount;

    /** @param keepsOrder whether to avoid conditions that DuckDB runs as joins, because those reorder the rows */
    TermSqlWriter(RelationSqlWriter relations, JavaInputs inputs, boolean keepsOrder) {
        this.keepsOrder = keepsOrder;
        this.relations = relations;
        this.inputs = inputs;
    }

    static String name(Variable variable) {
        return "v" + variable.id();
    }

    /** How many volatile templates have been written. Aggregates are volatile, so the caller can count those. */
    int volatileCount() {
        return volatileCount;
    }

    String value(Term term) {
        if (term instanceof Lambda lambda) {
            return head(lambda) + inLambda(value(lambda.body()));
        }
        Written written = write(term);
        return written.isCondition() ? cast(written.sql(), term.type()) : written.sql();
    }

    String condition(Term term) {
        if (term instanceof Lambda lambda) {
            return head(lambda) + inLambda(condition(lambda.body()));
        }
        Written written = write(term);
        return written.isCondition() || term.type().bare() == SimpleType.BOOL
                ? written.sql()
                : "(" + written.sql() + " <> 0)";
    }

    private static String head(Lambda lambda) {
        return lambda.parameters().stream().map(TermSqlWriter::name).collect(joining(", ", "lambda ", ": "));
    }

    private String inLambda(String sql) {
        PLACEHOLDER
                .matcher(sql)
                .results()
                .forEach(placeholder -> usedInLambdas.add(Long.valueOf(placeholder.group(1))));
        return sql;
    }

    private Written write(Term term) {
        if (term instanceof Constant constant) {
            return new Written(DuckDbLiterals.of(constant.type(), constant.value()), false);
        }
        if (term instanceof Variable variable) {
            return new Written(name(variable), false);
        }
        if (term instanceof Argument argument) {
            Written placeholder = placeholders.get(argument);
            return placeholder == null ? write(argument.source()) : placeholder;
        }
        if (term instanceof Subplan subplan) {
            subqueries++;
            return new Written(relations.subquery(subplan), false);
        }
        if (term instanceof WindowCall call) {
            return new Written(cast(fill(call.function()) + over(call.window()), call.type()), false);
        }
        if (term instanceof KernelCall call) {
            return kernel(call);
        }
        return term instanceof Template template ? template(template) : call(KernelFusion.apply((Call) term));
    }

    private Written template(Template template) {
        Template.Form form = template.form();
        if (form == Template.Form.JOINED_CONDITION && keepsOrder) {
            return write(template.operands().get(template.operands().size() - 1));
        }
        if (form == Template.Form.SHORTCUT
                && template.sql().equals("{0}")
                && template.operands().get(0).type().equals(template.type())) {
            // Without a cast, a condition stays one that DuckDB can push into scans.
            return write(template.operands().get(0));
        }
        volatileCount += form == Template.Form.VOLATILE || form == Template.Form.ORDER_SENSITIVE ? 1 : 0;
        return form == Template.Form.CONDITION || form == Template.Form.JOINED_CONDITION
                ? new Written("(" + fill(template) + ")", true)
                : new Written(cast(fill(template), template.type()), false);
    }

    private String fill(Template template) {
        return HOLE.matcher(template.sql()).replaceAll(hole -> {
            if (hole.group(1) == null) {
                return Matcher.quoteReplacement(DuckDbTypes.of(template.type()));
            }
            Term operand = template.operands().get(Integer.parseInt(hole.group(1)));
            return Matcher.quoteReplacement(hole.group(2) == null ? value(operand) : condition(operand));
        });
    }

    private static String cast(String sql, Type type) {
        return "CAST(" + sql + " AS " + DuckDbTypes.of(type) + ")";
    }

    String over(WindowSpec window) {
        StringJoiner partition = new StringJoiner(", ", "PARTITION BY ", "").setEmptyValue("");
        window.partition().forEach(term -> partition.add(value(term)));
        WindowSpec.Frame frame = window.frame();
        String bounds = frame == null
                ? ""
                : (frame.countsRows() ? " ROWS" : " RANGE") + " BETWEEN " + bound(frame.start()) + " AND "
                        + bound(frame.end());
        return " OVER (" + partition + orderBy(window.order()) + bounds + ")";
    }

    private static String bound(long distance) {
        if (distance == 0) {
            return "CURRENT ROW";
        }
        long length = Math.abs(distance);
        return (length == WindowSpec.Frame.UNBOUNDED ? "UNBOUNDED" : length)
                + (distance < 0 ? " PRECEDING" : " FOLLOWING");
    }

    String orderBy(List<SortKey> keys) {
        StringJoiner sql = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (SortKey key : keys) {
            sql.add(value(key.term())
                    + (key.descending() ? " DESC" : "")
                    + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"));
        }
        return sql.toString();
    }

    private Written kernel(KernelCall call) {
        kernels++;
        List<String> arguments = call.operands().stream()
                .filter(operand -> !(operand instanceof Constant))
                .map(operand -> cast(value(operand), operand.type()))
                .toList();
        return new Written(inputs.callKernel(call, arguments), false);
    }

    /**
     * Writes a call so that an expensive argument is evaluated only once. The body is first written with a placeholder for
     * each argument. A placeholder is then replaced by the argument's SQL, unless the argument is long, volatile, a
     * subquery or a kernel, and the body uses it twice or inside a lambda. Such an argument is bound to a name instead, as in
     * {@code invoke(lambda v1: v1 * v1, random())}.
     */
    private Written call(Call call) {
        Map<Long, String> replacements = new LinkedHashMap<>();
        Set<Long> expensive = new HashSet<>();
        Set<Long> withSubquery = new HashSet<>();
        // Fused calls share their arguments with the originals, which may be written while these are in use.
        IdentityHashMap<Argument, Written> outer = new IdentityHashMap<>();
        for (Term term : call.arguments()) {
            if (term instanceof Argument argument && !(argument.source() instanceof Subplan)) {
                int kernelsBefore = kernels;
                Written source = write(argument.source());
                // Only the first argument is needed for every row. A later one may fail in rows that skip it.
                boolean callsKernel =
                        kernels > kernelsBefore && term == call.arguments().get(0);
                long id = Variable.fresh(argument.type()).id();
                if (!outer.containsKey(argument)) {
                    outer.put(argument, placeholders.get(argument));
                }
                placeholders.put(argument, new Written("\1" + id + "\2", source.isCondition()));
                replacements.put(id, source.sql());
                if (callsKernel
                        || source.sql().length() > LONGEST_REPEATED_ARGUMENT
                        || argument.traits().isVolatile()
                        || argument.traits().hasSubquery()) {
                    expensive.add(id);
                }
                if (argument.traits().hasSubquery()) {
                    withSubquery.add(id);
                }
            }
        }
        int subqueriesBefore = subqueries;
        Written body = write(call.body());
        placeholders.putAll(outer);
        // An argument that is used once stays in its place, where a CASE may spare its evaluation.
        Set<Long> seen = new HashSet<>();
        Set<Long> repeated = PLACEHOLDER
                .matcher(body.sql())
                .results()
                .map(placeholder -> Long.valueOf(placeholder.group(1)))
                .filter(id -> !seen.add(id))
                .collect(Collectors.toSet());
        // DuckDB allows no subquery inside a lambda, and binds a lambda's body twice, so one use there counts as
        // repeated.
        expensive.removeIf(id -> !repeated.contains(id) && !usedInLambdas.contains(id));
        boolean named = !expensive.isEmpty() && subqueries == subqueriesBefore;
        if (named) {
            expensive.addAll(withSubquery);
        }
        String sql = PLACEHOLDER.matcher(body.sql()).replaceAll(placeholder -> {
            Long id = Long.valueOf(placeholder.group(1));
            return named && expensive.contains(id)
                    ? "v" + id
                    : Matcher.quoteReplacement(replacements.getOrDefault(id, placeholder.group()));
        });
        if (named) {
            String parameters = expensive.stream().map(id -> "v" + id).collect(joining(", "));
            sql = "invoke(lambda " + parameters + ": " + inLambda(sql) + ", "
                    + expensive.stream().map(replacements::get).collect(joining(", ")) + ")";
        }
        return new Written(RelationSqlWriter.bounded(sql), body.isCondition());
    }
}
