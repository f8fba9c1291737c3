package dev.penstock.internal.sql.aggregate.term;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The implementation of an aggregate function for given argument types, as builders of plan terms. A builder may use
 * the terms that it receives more than once.
 *
 * @param state the state of some rows; that of no rows equals the default value of its type
 * @param merge one state from a state in each row
 * @param finish the result that a state stands for
 * @param result the result for some rows, which may take a shorter way than through a state
 * @param taken the rows that the function does not skip
 */
public record Aggregator(
        Fold state,
        BiFunction<AggregatedRows, Term, Term> merge,
        UnaryOperator<Term> finish,
        Fold result,
        BiFunction<AggregatedRows, List<Term>, AggregatedRows> taken) {
    /** Makes one value of the arguments of all rows. */
    public interface Fold {
        Term apply(AggregatedRows rows, List<Term> arguments);
    }

    public static Aggregator of(Fold state, BiFunction<AggregatedRows, Term, Term> merge, UnaryOperator<Term> finish) {
        return new Aggregator(
                state,
                merge,
                finish,
                (rows, arguments) -> {
                    Term made = state.apply(rows, arguments);
                    // A sketch's finish looks for the aggregate that made its state, to finish the sketch without
                    // writing it.
                    return made instanceof Term.KernelAggregate ? finish.apply(made) : StateTerms.let(made, finish);
                },
                (rows, arguments) -> rows);
    }

    /** A function of one argument whose result is its state, and is merged as rows are. */
    public static Aggregator idempotent(BiFunction<AggregatedRows, Term, Term> fold) {
        return of((rows, arguments) -> fold.apply(rows, arguments.get(0)), fold, state -> state);
    }

    public Aggregator withResult(Fold shortcut) {
        return new Aggregator(state, merge, finish, shortcut, taken);
    }

    /** Changes the result. */
    public Aggregator andThen(UnaryOperator<Term> change) {
        return new Aggregator(
                state,
                merge,
                value -> StateTerms.let(finish.apply(value), change),
                (rows, arguments) -> StateTerms.let(result.apply(rows, arguments), change),
                taken);
    }

    /** Changes the arguments of each row. */
    public Aggregator mapArguments(UnaryOperator<List<Term>> change) {
        return new Aggregator(
                (rows, arguments) -> state.apply(rows, change.apply(arguments)),
                merge,
                finish,
                (rows, arguments) -> result.apply(rows, change.apply(arguments)),
                (rows, arguments) -> taken.apply(rows, change.apply(arguments)));
    }

    /** Skips the rows whose arguments fail a condition. */
    public Aggregator where(Function<List<Term>, Term> condition) {
        return new Aggregator(
                (rows, arguments) -> state.apply(rows.where(condition.apply(arguments)), arguments),
                merge,
                finish,
                (rows, arguments) -> result.apply(rows.where(condition.apply(arguments)), arguments),
                (rows, arguments) -> taken.apply(rows.where(condition.apply(arguments)), arguments));
    }

    /** Gives the default of a type where no row is taken. The state is an array of this one's state, or empty. */
    public Aggregator orDefaultOf(UnaryOperator<Type> resultType) {
        BinaryOperator<Term> orDefault = (count, value) ->
                StateTerms.unlessZero(count, value, Constant.defaultOf(resultType.apply(value.type())));
        return new Aggregator(
                (rows, arguments) -> optional(taken.apply(rows, arguments), state.apply(rows, arguments)),
                (rows, states) -> {
                    AggregatedRows present = rows.where(ListTerms.size(states));
                    return optional(present, merge.apply(present, content(states)));
                },
                value -> orDefault.apply(ListTerms.size(value), StateTerms.let(content(value), finish)),
                (rows, arguments) ->
                        orDefault.apply(taken.apply(rows, arguments).count(), result.apply(rows, arguments)),
                taken);
    }

    /** Gives NULL where no row is taken, for a function whose state is an array that is empty just then. */
    public Aggregator nullWhereStateIsEmpty() {
        BinaryOperator<Term> orNull = (count, value) -> StateTerms.unlessZero(
                count, value, Constant.defaultOf(value.type().nullable()));
        return new Aggregator(
                state,
                merge,
                value -> orNull.apply(ListTerms.size(value), finish.apply(value)),
                (rows, arguments) -> orNull.apply(taken.apply(rows, arguments).count(), result.apply(rows, arguments)),
                taken);
    }

    private static Term optional(AggregatedRows rows, Term value) {
        Term present = ListTerms.of(List.of(value));
        return StateTerms.unlessZero(rows.count(), present, Constant.defaultOf(present.type()));
    }

    private static Term content(Term optional) {
        return ListTerms.get(optional, Constant.of(0));
    }
}
