package dev.penstock.internal.aggregate;

import static dev.penstock.internal.type.IntegerType.UINT64;

import dev.penstock.internal.plan.Over;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of a relation. Its terms belong among the aggregates of an {@link Aggregate}, unless it has a window. */
public final class RowGroup implements Group {
    private final @Nullable Term filter;
    private final @Nullable Over window;
    private final @Nullable Term sequence;

    private RowGroup(@Nullable Term filter, @Nullable Over window, @Nullable Term sequence) {
        this.filter = filter;
        this.window = window;
        this.sequence = sequence;
    }

    /** The rows in the order in which they happen to arrive. */
    public static Group unordered() {
        return new RowGroup(null, null, null);
    }

    /** The sequence differs for each row. */
    public static Group orderedBy(Term sequence) {
        return new RowGroup(null, null, sequence);
    }

    /** The rows in the frame of a window. */
    public static Group over(Over window) {
        return new RowGroup(null, window, null);
    }

    @Override
    public Group where(Term condition) {
        return new RowGroup(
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

    @Override
    public Term countDistinct(Term value) {
        return call(UINT64, "count(DISTINCT {0})", value);
    }

    @Override
    public Term collect(Term value) {
        Type type = new ArrayType(value.type());
        return Values.orDefault(
                sequence == null
                        ? inOrder(type, "list({0})", value)
                        : call(type, "list({0} ORDER BY {1})", value, sequence));
    }

    @Override
    public Term collectDistinct(Term value) {
        return Values.orDefault(call(new ArrayType(value.type()), "list(DISTINCT {0})", value));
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
