package dev.penstock.internal.sql.plan;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Template.Form;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Builds and searches terms. */
public final class Terms {
    /** Starts the text of an error that SQL raises. The name of its code, a colon and the message follow. */
    public static final String ERROR_MARK = "PENSTOCK:";

    private Terms() {}

    /** The terms of one class that a tree contains, each once. The search does not enter subqueries. */
    public static <T extends Term> List<T> find(Class<T> kind, List<Term> roots) {
        List<T> found = new ArrayList<>();
        Set<Term> seen = Sets.newIdentityHashSet();
        Deque<Term> pending = new ArrayDeque<>(roots);
        while (!pending.isEmpty()) {
            Term term = pending.pop();
            if (seen.add(term)) {
                if (kind.isInstance(term)) {
                    found.add(kind.cast(term));
                }
                Lists.reverse(term.children()).forEach(pending::push);
            }
        }
        return found;
    }

    /** The term that an argument of a call stands for. Any other term is returned as it is. */
    public static Term source(Term term) {
        return term instanceof Argument argument ? source(argument.source()) : term;
    }

    public static Term sql(Type type, String sql, Term... operands) {
        return sql(type, sql, List.of(operands));
    }

    public static Term sql(Type type, String sql, List<? extends Term> operands) {
        return new Template(type, Form.VALUE, sql, List.copyOf(operands));
    }

    /** A UInt8 from SQL that is a BOOLEAN. */
    public static Term condition(String sql, Term... operands) {
        return condition(UINT8, sql, List.of(operands));
    }

    public static Term condition(Type type, String sql, List<? extends Term> operands) {
        return new Template(type, Form.CONDITION, sql, List.copyOf(operands));
    }

    /** Holds where all the conditions do. */
    public static Term all(List<? extends Term> conditions) {
        return condition(UINT8, conditions.isEmpty() ? "true" : holes(conditions.size(), "{%d?}", " AND "), conditions);
    }

    public static Term java(Type type, Kernel kernel, Term... operands) {
        return new KernelCall(type, kernel, List.of(operands));
    }

    /** The same value, which no rule takes for a constant or for repeatable. */
    public static Term asVolatile(Term term) {
        return new Template(term.type(), Form.VOLATILE, "{0}", List.of(term));
    }

    public static Term kernel(Type type, ColumnKernel kernel, Term... operands) {
        return KernelCall.of(type, kernel, List.of(operands));
    }

    /**
     * One value in two forms that give the same results. A plan over a block, as a view's is, uses the kernels if Java has
     * all their arguments. A query uses the SQL, unless the value goes to or comes from another kernel.
     */
    public static Term withKernel(Term sql, Term kernels) {
        return new Template(sql.type(), Form.SHORTCUT, "{0}", List.of(sql, kernels));
    }

    public static Term lambda(Type parameter, UnaryOperator<Term> body) {
        Variable variable = Variable.fresh(parameter);
        return new Lambda(List.of(variable), body.apply(variable));
    }

    /** Builds a term that may use a costly or volatile value many times. */
    public static Term let(Term value, UnaryOperator<Term> body) {
        Argument argument = new Argument(value.type(), value);
        Term result = body.apply(argument);
        return new Call("", result.type(), List.of(argument), result);
    }

    /** The same value under another type that DuckDB holds in the same way. */
    public static Term retyped(Term term, Type type) {
        if (term.type().equals(type)) {
            return term;
        }
        if (term instanceof Variable variable) {
            return new Variable(variable.id(), type);
        }
        return new Call("", type, List.of(), term);
    }

    /** The value as a LowCardinality column stores it: -0 becomes 0. */
    public static Term asLowCardinality(Term value) {
        return value.type().bare().kind() == TypeKind.FLOAT
                ? sql(value.type(), "CASE WHEN {0} = 0 THEN 0 ELSE {0} END", value)
                : value;
    }

    /** Fails the statement with a {@link DataException}, for each row that evaluates it. */
    public static Term failure(Type type, ErrorCode code, String message) {
        return sql(type, "error({0})", Constant.of(ERROR_MARK + code + ":" + message));
    }

    /** {@code {0}, {1}, ...} with a separator, each in a pattern where {@code %d} is its index. */
    public static String holes(int count, String pattern, String separator) {
        return IntStream.range(0, count)
                .mapToObj(i -> pattern.replace("%d", Integer.toString(i)))
                .collect(joining(separator));
    }

    /** Like {@link #retyped}, but a constant stays a constant. Java must box both types in the same way. */
    public static Term retypedKeepingConstant(Term term, Type type) {
        return term instanceof Constant constant ? new Constant(type, constant.value()) : retyped(term, type);
    }

    public static Term tuple(List<? extends Term> elements) {
        return tuple(elements, List.of());
    }

    public static Term tuple(List<? extends Term> elements, List<String> names) {
        return tuple(new TupleType(elements.stream().map(Term::type).toList(), names), elements);
    }

    public static Term tuple(TupleType type, List<? extends Term> elements) {
        return sql(type, "row(" + holes(elements.size(), "{%d}", ", ") + ")", elements);
    }

    /** Counts from 0. An element of a NULL tuple is NULL, or the default of its type if it is a container itself. */
    public static Term element(Term tuple, int index) {
        Type type = ((TupleType) tuple.type().bare()).elements().get(index);
        String sql = "struct_extract_at({0}, " + (index + 1) + ")";
        if (!tuple.type().isNullable()) {
            return sql(type, sql, tuple);
        }
        return type.isContainer() || !type.nullable().isNullable()
                ? sql(type, "coalesce(" + sql + ", {1})", tuple, Constant.defaultOf(type))
                : sql(type.nullable(), sql, tuple);
    }

    /** Changes each element of an array, or each entry of a map, giving an array. */
    public static Term mapElements(Term container, UnaryOperator<Term> change) {
        return mapElements(container, lambda(Types.element(container.type()), change));
    }

    public static Term mapElements(Term container, Term lambda) {
        return sql(new ArrayType(lambda.type()), "list_transform({0}, {1})", container, lambda);
    }
}
