package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.BasicTerms.bitCount;
import static dev.penstock.internal.sql.function.BasicTerms.bitOf;
import static dev.penstock.internal.sql.function.BasicTerms.coalesce;
import static dev.penstock.internal.sql.function.BasicTerms.shiftRight;

import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Rewrites {@code uniqExact} of an integer into two aggregations. The first sets a bit for each value, in words of 64
 * consecutive values, and the second counts the bits. Dense ids then take a fraction of the time and the memory, and
 * scattered ones as much as before. Any other aggregate would need a state for each word, so the rule applies only where
 * the other aggregates are {@code count()}.
 */
final class CountDistinctWithBitmaps implements Rule {
    private static final AggregatedRows ROWS = AggregatedRelation.unordered();

    @Override
    public Plan apply(Plan plan) {
        return plan.rewrite(node -> node instanceof Aggregate aggregate ? rewrite(aggregate) : node);
    }

    private static Aggregate rewrite(Aggregate whole) {
        List<Term> others = whole.aggregates().stream()
                .map(Assignment::term)
                .filter(term -> !term.equals(ROWS.count()))
                .distinct()
                .toList();
        return others.size() == 1 && whole.sets().isEmpty()
                ? counted(others.get(0)).map(value -> inWords(whole, value)).orElse(whole)
                : whole;
    }

    private static Optional<Term> counted(Term aggregate) {
        return aggregate instanceof Template call
                ? call.operands().stream()
                        .filter(value -> value instanceof Variable
                                && value.type().bare() instanceof IntegerType integer
                                && integer.bits() >= Integer.SIZE
                                && call.equals(ROWS.countDistinct(value)))
                        .findFirst()
                : Optional.empty();
    }

    private static Aggregate inWords(Aggregate whole, Term value) {
        List<Assignment> wordKeys = new ArrayList<>();
        List<Assignment> keys = new ArrayList<>();
        for (Assignment key : whole.keys()) {
            Assignment passed = Assignment.of(key.term());
            wordKeys.add(passed);
            keys.add(new Assignment(key.variable(), passed.variable()));
        }
        wordKeys.add(Assignment.of(shiftRight(value, 6)));
        Assignment word = Assignment.of(ROWS.fold(UINT64, "bit_or", bitOf(value)));
        Assignment rows = Assignment.of(ROWS.count());
        List<Assignment> totals = new ArrayList<>();
        for (Assignment aggregate : whole.aggregates()) {
            Term share = aggregate.term().equals(ROWS.count()) ? rows.variable() : bitCount(word.variable());
            Term sum = coalesce(UINT64, ROWS.fold(UINT64, "sum", share), Constant.defaultOf(UINT64));
            totals.add(new Assignment(aggregate.variable(), sum));
        }
        return new Aggregate(new Aggregate(whole.input(), wordKeys, List.of(word, rows)), keys, totals);
    }
}
