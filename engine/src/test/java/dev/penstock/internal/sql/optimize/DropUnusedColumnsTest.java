package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Distinct;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import org.junit.jupiter.api.Test;

class DropUnusedColumnsTest {
    private final Variable a = Variable.fresh(INT64);
    private final Variable b = Variable.fresh(INT64);
    private final Block block = new Block(List.of(LongColumn.of(2, row -> row), LongColumn.of(2, row -> 10 + row)), 2);
    private final BlockScan scan = new BlockScan(block, List.of(a, b));

    @Test
    void onlyWhatAnOutputNeedsIsComputedAndRead() {
        Assignment unused = Assignment.of(Terms.sql(INT64, "-{0}", a));
        Assignment negated = Assignment.of(Terms.sql(INT64, "-{0}", b));
        Assignment doubled = Assignment.of(Terms.sql(INT64, "2 * {0}", negated.variable()));
        Plan plan = Plan.of(new Extend(scan, List.of(unused, negated, doubled)), List.of(doubled.variable()));

        Relation extend =
                new DropUnusedColumns().apply(plan).relation().children().get(0);

        assertThat(extend.assignments()).containsExactly(negated, doubled);
        BlockScan narrowed = (BlockScan) extend.children().get(0);
        assertThat(narrowed.variables()).containsExactly(b);
        assertThat(narrowed.block().columns()).containsExactly(block.column(1));
    }

    @Test
    void theColumnsThatDistinctComparesStay() {
        Plan plan = Plan.of(new Distinct(scan), List.of(a));

        assertThat(new DropUnusedColumns().apply(plan)).isEqualTo(plan);
    }
}
