package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CountDistinctWithBitmapsTest {
    private static final AggregatedRows ROWS = AggregatedRelation.unordered();

    private final Variable id = Variable.fresh(INT64);

    @Test
    void distinctIntegersAreCountedInTwoAggregations() {
        Plan plan = aggregating(ROWS.countDistinct(id), ROWS.count());

        Relation outer = new CountDistinctWithBitmaps().apply(plan).relation();

        assertThat(outer.assignments()).map(Assignment::variable).isEqualTo(plan.variables());
        assertThat(((Aggregate) outer.children().get(0)).keys())
                .map(Assignment::term)
                .containsExactly(Terms.sql(INT64, "{0} >> 6", id));
    }

    @Test
    void itsOwnResultIsLeftAlone() {
        Plan once = new CountDistinctWithBitmaps().apply(aggregating(ROWS.countDistinct(id)));

        assertThat(new CountDistinctWithBitmaps().apply(once)).isEqualTo(once);
    }

    @Test
    void stringsAndOtherAggregatesAreLeftAlone() {
        Plan strings = aggregating(ROWS.countDistinct(Variable.fresh(SimpleType.STRING)));
        Plan withSum = aggregating(ROWS.countDistinct(id), ROWS.fold(INT64, "sum", id));

        assertThat(new CountDistinctWithBitmaps().apply(strings)).isEqualTo(strings);
        assertThat(new CountDistinctWithBitmaps().apply(withSum)).isEqualTo(withSum);
    }

    private static Plan aggregating(Term... calls) {
        List<Assignment> aggregates = Stream.of(calls).map(Assignment::of).toList();
        return new Plan(
                new Aggregate(Plan.oneRow(), List.of(), aggregates),
                aggregates.stream()
                        .map(each -> new Plan.Output("", each.variable()))
                        .toList());
    }
}
