package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.isNotDistinct;
import static dev.penstock.internal.sql.function.BasicTerms.isNull;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;

import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.FromSource.JoinKind;
import dev.penstock.internal.sql.syntax.FromSource.Strictness;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a join pairs rows. A RIGHT join is the LEFT join of its sides the other way round.
 *
 * @param keys the equalities that must hold
 * @param others the rest of the condition
 */
public record JoinCondition(JoinKind kind, Strictness strictness, List<Key> keys, List<Term> others) {
    /** Both terms have one type. */
    public record Key(Term left, Term right, boolean matchesNulls) {
        Term test() {
            return matchesNulls ? isNotDistinct(left, right) : compare(left, EQUALS, right);
        }
    }

    public Relation join(Relation left, Relation right) {
        List<Term> leftKeys = keys.stream().map(Key::left).toList();
        List<Term> rightKeys = keys.stream().map(Key::right).toList();
        return JoinAndDistinctOrder.keepingOrder(left, rows -> switch (kind) {
            case RIGHT -> lookUp(right, rows, leftKeys);
            case FULL -> new Join(rows, right, JoinType.FULL, condition());
            case INNER, LEFT, CROSS -> lookUp(rows, right, rightKeys);
        });
    }

    private Relation lookUp(Relation rows, Relation other, List<Term> otherKeys) {
        boolean outer = (kind == JoinKind.LEFT || kind == JoinKind.RIGHT) && strictness != Strictness.SEMI;
        JoinType pairing = outer ? JoinType.LEFT : JoinType.INNER;
        if (strictness == Strictness.ALL) {
            return new Join(rows, other, pairing, condition());
        }
        if (strictness == Strictness.ASOF) {
            return new Join(rows, other, outer ? JoinType.NEAREST_OR_NONE : JoinType.NEAREST, condition());
        }
        Variable position = Variable.fresh(INT64);
        Variable otherPosition = Variable.fresh(INT64);
        SortKey earliestOther = SortKey.ascending(otherPosition);
        Relation candidates = new RowPosition(other, otherPosition);
        if (others.isEmpty()) {
            candidates = new FirstOfGroup(candidates, otherKeys, List.of(earliestOther));
        }
        if (strictness == Strictness.ANTI) {
            return new Filter(new Join(rows, candidates, pairing, condition()), isNull(otherPosition));
        }
        // ANY INNER gives one row for each key. The others give one for each row.
        boolean oncePerKey = kind == JoinKind.INNER && strictness == Strictness.ANY && !keys.isEmpty();
        if (others.isEmpty() && !oncePerKey) {
            return new Join(rows, candidates, pairing, condition());
        }
        return new FirstOfGroup(
                new Join(new RowPosition(rows, position), candidates, pairing, condition()),
                oncePerKey ? otherKeys : List.of(position),
                List.of(SortKey.ascending(position), earliestOther));
    }

    private Term condition() {
        return Terms.all(
                Stream.concat(keys.stream().map(Key::test), others.stream()).toList());
    }
}
