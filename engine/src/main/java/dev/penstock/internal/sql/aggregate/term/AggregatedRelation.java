package dev.penstock.internal.sql.aggregate.term;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of a relation. Its terms belong among the aggregates of an {@link Aggregate}, unless it has a window. */
public final class AggregatedRelation implements AggregatedRows {
    private final @Nullable Term filter;
    private final @Nullable WindowSpec window;
    private final @Nullable Term sequence;

    private AggregatedRelation(@Nullable Term filter, @Nullable WindowSpec window, @Nullable Term sequence) {
        this.filter = filter;
        this.window = window;
        this.sequence = sequence;
    }

    /** The rows in the order in which they happen to arrive. */
    public static AggregatedRows unordered() {
        return new AggregatedRelation(null, null, null);
    }

    /** The sequence differs for each row. */
    public static AggregatedRows orderedBy(Term sequence) {
        return new AggregatedRelation(null, null, sequence);
    }

    /** The rows in the frame of a window. */
    public static AggregatedRows over(WindowSpec window) {
        return new AggregatedRelation(null, window, null);
    }

    @Override
    public AggregatedRows where(Term condition) {
        return new AggregatedRelation(
                filter == null ? condition : Terms.condition("{0?} AND {1?}", filter, condition), window, sequence);
    }

    @Override
    public Term count() {
        return call(UINT64, "count(*)");
    }

    @Override
    public Term fold(Type type, String function, Term value) {
        return call(type, function + "({0})", value);
    }

    /** The value at a rank, which counts from 1 at the extreme. NULL where the group has fewer values. */
    public static Term atRank(Extreme extreme, long rank, Term value) {
        String function = extreme.function();
        return new Template(
                value.type().bare().nullable(),
                Template.Form.VOLATILE,
                rank == 1 ? function + "({0})" : "list_extract(%s({0}, %d), %d)".formatted(function, rank, rank),
                List.of(value));
    }

    /** The sequence is not followed: sorting would cost far more than the sketch, whose error it does not change. */
    @Override
    public Term aggregate(Type type, AggregateKernel<?> kernel, Term value) {
        return window == null
                ? new Term.KernelAggregate(type, kernel, value, filter, sequence == null && kernel.isOrderSensitive())
                : Terms.kernel(type, kernel.overArrays(), collect(value));
    }

    @Override
    public boolean isFrame() {
        return window != null;
    }

    @Override
    public Term countDistinct(Term value) {
        return call(UINT64, "count(DISTINCT {0})", value);
    }

    @Override
    public Term collect(Term value) {
        Type type = new ArrayType(value.type());
        return StateTerms.orDefault(
                sequence == null
                        ? inOrder(type, "list({0})", value)
                        : call(type, "list({0} ORDER BY {1})", value, sequence));
    }

    @Override
    public Term collectDistinct(Term value) {
        return StateTerms.orDefault(call(new ArrayType(value.type()), "list(DISTINCT {0})", value));
    }

    @Override
    public Term first(Term value) {
        return sequence == null
                ? inOrder(value.type(), "first({0})", value)
                : call(value.type(), "arg_min_null({0}, {1})", value, sequence);
    }

    @Override
    public Term last(Term value) {
        return sequence == null
                ? inOrder(value.type(), "last({0})", value)
                : call(value.type(), "arg_max_null({0}, {1})", value, sequence);
    }

    @Override
    public Term at(Extreme extreme, Term key, Term value) {
        String function = "arg_" + extreme.function();
        return sequence == null
                ? inOrder(value.type(), function + "({0}, {1})", value, key)
                : call(
                        value.type(),
                        function + "({0}, row({1}, " + (extreme == Extreme.MAX ? "-" : "") + "{2}))",
                        value,
                        key,
                        sequence);
    }

    private Term call(Type type, String aggregate, Term... arguments) {
        // An aggregate is no constant, even if its operands are.
        return template(Template.Form.VOLATILE, type, aggregate, arguments);
    }

    /** For an aggregate whose result depends on the order in which the rows arrive. */
    private Term inOrder(Type type, String aggregate, Term... arguments) {
        return template(Template.Form.ORDER_SENSITIVE, type, aggregate, arguments);
    }

    private Term template(Template.Form form, Type type, String aggregate, Term... arguments) {
        List<Term> operands = new ArrayList<>(List.of(arguments));
        String sql = aggregate;
        if (filter != null) {
            sql += " FILTER (WHERE {" + operands.size() + "?})";
            operands.add(filter);
        }
        Template call = new Template(type, form, sql, List.copyOf(operands));
        return window == null ? call : new Term.WindowCall(call, window);
    }
}
