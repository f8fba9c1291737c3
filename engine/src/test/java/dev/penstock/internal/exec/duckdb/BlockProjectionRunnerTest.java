package dev.penstock.internal.exec.duckdb;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Window;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlockProjectionRunnerTest {
    private final Variable a = Variable.fresh(INT64);
    private final Variable b = Variable.fresh(INT64);
    private final Block block =
            new Block(List.of(LongColumn.of(3, row -> 10 + row), LongColumn.of(3, row -> 20 + row)), 3);
    private final BlockScan scan = new BlockScan(block, List.of(a, b));
    private final Plan copyAndNegate = Plan.of(scan, List.of(a, Terms.sql(INT64, "-{0}", b)));

    @Test
    void renamedColumnsAndConstantsNeedNoDuckDb() {
        Block result = BlockProjectionRunner.of(Plan.of(scan, List.of(b, Constant.of(7))))
                .orElseThrow()
                .compute(plan -> fail("DuckDB was called"))
                .orElseThrow();

        assertThat(result.column(0)).isSameAs(block.column(1));
        assertThat(values(result, 1)).containsExactly(7L, 7L, 7L);
    }

    @Test
    void computedRowsReturnToTheirPlacesWhenDuckDbReordersThem() {
        Block result = BlockProjectionRunner.of(copyAndNegate)
                .orElseThrow()
                .compute(plan -> negated(plan).take(new int[] {2, 0, 1}))
                .orElseThrow();

        assertThat(values(result, 0)).containsExactly(10L, 11L, 12L);
        assertThat(values(result, 1)).containsExactly(-20L, -21L, -22L);
    }

    @Test
    void aRunThatIsCutShortGivesNoBlock() {
        BlockProjectionRunner projections =
                BlockProjectionRunner.of(copyAndNegate).orElseThrow();

        assertThat(projections.compute(plan -> negated(plan).take(new int[] {0, 1})))
                .isEmpty();
    }

    @Test
    void filtersAndWindowsAreNoProjections() {
        Assignment number = Assignment.of(WindowSpec.rowNumber(List.of(), List.of()));

        assertThat(BlockProjectionRunner.of(Plan.of(new Filter(scan, a), List.of(a))))
                .isEmpty();
        assertThat(BlockProjectionRunner.of(Plan.of(new Window(scan, List.of(number)), List.of(a))))
                .isEmpty();
    }

    /** Stands in for DuckDB. It must be sent only the column that is read, and the row numbers. */
    private Block negated(Plan plan) {
        Block sent = ((BlockScan) plan.relation().children().get(0)).block();
        assertThat(sent.columns()).hasSize(2).first().isSameAs(block.column(1));
        LongColumn values = (LongColumn) sent.column(0);
        return new Block(List.of(LongColumn.of(3, row -> -values.getLong(row)), sent.column(1)), 3);
    }

    private static List<Long> values(Block block, int column) {
        return IntStream.range(0, block.rowCount())
                .mapToObj(((LongColumn) block.column(column))::getLong)
                .toList();
    }
}
