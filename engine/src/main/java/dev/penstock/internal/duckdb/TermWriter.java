package dev.penstock.internal.duckdb;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Argument;
import dev.penstock.internal.plan.Term.Call;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.KernelCall;
import dev.penstock.internal.plan.Term.Lambda;
import dev.penstock.internal.plan.Term.Subplan;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.type.SimpleType;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes terms as DuckDB SQL. */
final class TermWriter {
    private static final Pattern HOLE = Pattern.compile("\\{(?:(\\d+)(\\?)?|type)}");

    /** An argument longer than this is named once, not repeated. Otherwise nested calls would grow exponentially. */
    private static final int LONGEST_REPEATED_ARGUMENT = 600;

    /** Control characters occur nowhere else in the SQL. */
    private static final Pattern MARK = Pattern.compile("\1(\\d+)\2");

    /** SQL that needs no further parentheses. A condition is a BOOLEAN, whatever its ClickHouse type. */
    private record Written(String sql, boolean isCondition) {}

    private final RelationWriter relations;
    private final Inputs inputs;
    private final boolean keepsOrder;
    private final IdentityHashMap<Argument, Written> marks = new IdentityHashMap<>();
    private final Set<Long> marksInLambdas = new HashSet<>();
    private int subqueries;
    private int volatileCount;

    /** @param keepsOrder whether it avoids the SQL of which DuckDB makes a join, where there is another way */
    TermWriter(RelationWriter relations, Inputs inputs, boolean keepsOrder) {
        this.keepsOrder = keepsOrder;
        this.relations = relations;
        this.inputs = inputs;
    }

    static String name(Variable variable) {
        return "v" + variable.id();
    }

    /** Of the volatile templates written so far. Each of DuckDB's aggregates is one. */
    int volatileCount() {
        return volatileCount;
    }

    String value(Term term) {
        if (term instanceof Lambda lambda) {
            return head(lambda) + inLambda(value(lambda.body()));
        }
        Written written = write(term);
        return written.isCondition()
                ? "CAST(" + written.sql() + " AS " + SqlTypes.of(term.type()) + ")"
                : written.sql();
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
        return lambda.parameters().stream().map(TermWriter::name).collect(joining(", ", "lambda ", ": "));
    }

    private String inLambda(String sql) {
        MARK.matcher(sql).results().forEach(mark -> marksInLambdas.add(Long.valueOf(mark.group(1))));
        return sql;
    }

    private Written write(Term term) {
        if (term instanceof Constant constant) {
            return new Written(SqlLiterals.of(constant.type(), constant.value()), false);
        }
        if (term instanceof Variable variable) {
            return new Written(name(variable), false);
        }
        if (term instanceof Argument argument) {
            Written mark = marks.get(argument);
            return mark == null ? write(argument.source()) : mark;
        }
        if (term instanceof Subplan subplan) {
            subqueries++;
            return new Written(relations.subquery(subplan), false);
        }
        if (term instanceof KernelCall call) {
            return kernel(call);
        }
        return term instanceof Template template ? template(template) : call((Call) term);
    }

    private Written template(Template template) {
        Template.Form form = template.form();
        if (form == Template.Form.JOINED_CONDITION && keepsOrder) {
            return write(template.operands().get(template.operands().size() - 1));
        }
        volatileCount += form == Template.Form.VOLATILE || form == Template.Form.ORDER_SENSITIVE ? 1 : 0;
        String type = SqlTypes.of(template.type());
        String sql = HOLE.matcher(template.sql()).replaceAll(hole -> {
            if (hole.group(1) == null) {
                return Matcher.quoteReplacement(type);
            }
            Term operand = template.operands().get(Integer.parseInt(hole.group(1)));
            return Matcher.quoteReplacement(hole.group(2) == null ? value(operand) : condition(operand));
        });
        if (template.sql().contains("lambda ")) {
            inLambda(sql);
        }
        return form == Template.Form.CONDITION || form == Template.Form.JOINED_CONDITION
                ? new Written("(" + sql + ")", true)
                : new Written("CAST(" + sql + " AS " + type + ")", false);
    }

    private Written kernel(KernelCall call) {
        List<String> arguments = call.operands().stream()
                .filter(operand -> !(operand instanceof Constant))
                .map(operand -> Carriers.toCarrier(operand.type(), value(operand)))
                .toList();
        return new Written(Carriers.fromCarrier(call.type(), inputs.callKernel(call, arguments)), false);
    }

    /** Writes the body with a mark for each argument, and then decides what replaces the marks. */
    private Written call(Call call) {
        Map<Long, String> replacements = new LinkedHashMap<>();
        Set<Long> costly = new HashSet<>();
        Set<Long> querying = new HashSet<>();
        for (Term term : call.arguments()) {
            if (term instanceof Argument argument && !(argument.source() instanceof Subplan)) {
                Written source = write(argument.source());
                long id = Variable.fresh(argument.type()).id();
                marks.put(argument, new Written("\1" + id + "\2", source.isCondition()));
                replacements.put(id, source.sql());
                if (source.sql().length() > LONGEST_REPEATED_ARGUMENT
                        || argument.traits().isVolatile()
                        || argument.traits().hasSubquery()) {
                    costly.add(id);
                }
                if (argument.traits().hasSubquery()) {
                    querying.add(id);
                }
            }
        }
        int subqueriesBefore = subqueries;
        Written body = write(call.body());
        // An argument that is used once stays in its place, where a CASE may spare its evaluation.
        Set<Long> seen = new HashSet<>();
        Set<Long> repeated = MARK.matcher(body.sql())
                .results()
                .map(mark -> Long.valueOf(mark.group(1)))
                .filter(id -> !seen.add(id))
                .collect(Collectors.toSet());
        // Inside a lambda DuckDB allows no subquery, and binds everything twice. A value can be passed in instead.
        costly.removeIf(id -> !repeated.contains(id) && !marksInLambdas.contains(id));
        boolean named = !costly.isEmpty() && subqueries == subqueriesBefore;
        if (named) {
            costly.addAll(querying);
        }
        String sql = MARK.matcher(body.sql()).replaceAll(mark -> {
            Long id = Long.valueOf(mark.group(1));
            return named && costly.contains(id)
                    ? "v" + id
                    : Matcher.quoteReplacement(replacements.getOrDefault(id, mark.group()));
        });
        if (named) {
            String parameters = costly.stream().map(id -> "v" + id).collect(joining(", "));
            sql = "invoke(lambda " + parameters + ": " + inLambda(sql) + ", "
                    + costly.stream().map(replacements::get).collect(joining(", ")) + ")";
        }
        return new Written(RelationWriter.bounded(sql), body.isCondition());
    }
}
