package dev.penstock.internal.sql.aggregate.term;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Aggregates over the elements of an array as if they were rows. The aggregated terms refer to a variable that stands
 * for one element.
 */
public final class AggregatedArray implements AggregatedRows {
    private final Term array;
    private final Variable element;

    private AggregatedArray(Term array, Variable element) {
        this.array = array;
        this.element = element;
    }

    /** The body gets the group and its element. */
    public static Term of(Term array, BiFunction<AggregatedRows, Term, Term> body) {
        Variable element = Variable.fresh(ListTerms.elementType(array));
        return StateTerms.let(array, elements -> body.apply(new AggregatedArray(elements, element), element));
    }

    /** Folds arrays of equal sizes, each of which gives one argument. */
    public static Term fold(List<Term> arrays, Aggregator.Fold fold) {
        return of(ListTerms.zip(arrays), (rows, row) -> fold.apply(rows, StateTerms.unpack(row, arrays.size())));
    }

    @Override
    public AggregatedRows where(Term condition) {
        return new AggregatedArray(
                Terms.sql(array.type(), "list_filter({0}, {1?})", array, lambda(condition)), element);
    }

    @Override
    public Term count() {
        return ListTerms.size(array);
    }

    @Override
    public Term fold(Type type, String function, Term value) {
        return Terms.sql(type, "list_aggregate({0}, '" + function + "')", collect(value));
    }

    @Override
    public Term aggregate(Type type, AggregateKernel<?> kernel, Term value) {
        return Terms.kernel(type, kernel.overArrays(), collect(value));
    }

    @Override
    public boolean isFrame() {
        return false;
    }

    @Override
    public Term countDistinct(Term value) {
        return ListTerms.size(collectDistinct(value));
    }

    @Override
    public Term collect(Term value) {
        return Terms.sql(new ArrayType(value.type()), "list_transform({0}, {1})", array, lambda(value));
    }

    @Override
    public Term collectDistinct(Term value) {
        return ListTerms.distinct(collect(value));
    }

    @Override
    public Term first(Term value) {
        return Terms.sql(value.type(), "({0})[1]", collect(value));
    }

    @Override
    public Term last(Term value) {
        return Terms.sql(value.type(), "({0})[-1]", collect(value));
    }

    @Override
    public Term at(Extreme extreme, Term key, Term value) {
        return Terms.sql(
                value.type(),
                "({0})[list_position({1}, list_" + extreme.function() + "({1}))]",
                collect(value),
                collect(key));
    }

    private Term lambda(Term body) {
        return new Lambda(List.of(element), body);
    }
}
