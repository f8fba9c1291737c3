package dev.penstock.internal.table.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.simulation.FaultlessNode;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.input.BlockInput;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanCacheTest {
    private final PlanCache cache = new PlanCache();
    private FaultlessNode node;
    private int plannings;
    private Instant now = Instant.parse("2026-12-31T23:59:59Z");

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        node = new FaultlessNode(directory);
        node.define("CREATE TABLE source (n UInt64) ENGINE = Null");
        node.define("CREATE TABLE other (n UInt64, name String) ENGINE = MergeTree ORDER BY n");
        node.define(
                "CREATE DICTIONARY names (n UInt64, name String) PRIMARY KEY n SOURCE(CLICKHOUSE(TABLE 'other')) LAYOUT(HASHED()) LIFETIME(0)");
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void aPlanServesTheLaterBlocks() {
        String view = "SELECT sum(n * 2) FROM source WHERE n > 1";

        assertThat(run(view, 1, 2)).isEqualTo(4L);
        assertThat(run(view, 3, 4, 5)).isEqualTo(24L);
        assertThat(plannings).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT n, now() FROM source",
                "SELECT n, randConstant() FROM source",
                "SELECT n, uptime() FROM source",
                "SELECT n, (SELECT count() FROM other) FROM source",
                "SELECT n FROM source WHERE n IN (SELECT n FROM source)",
                "SELECT n FROM source LEFT JOIN other USING n"
            })
    void aPlanWithTheTimeOrOtherRowsIsMadeForEachBlock(String view) {
        assertThat(run(view, 1)).isEqualTo(1L);
        assertThat(run(view, 2)).isEqualTo(2L);
        assertThat(plannings).isEqualTo(2);
    }

    @Test
    void aPlanThatCompletesDatesLastsUntilTheMinuteEnds() {
        String view = "SELECT parseDateTimeBestEffortOrZero(toString(n)) FROM source";
        run(view, 1);
        run(view, 2);
        assertThat(plannings).isEqualTo(1);

        now = now.plusSeconds(1);
        run(view, 3);
        assertThat(plannings).isEqualTo(2);
    }

    @Test
    void aPlanLastsAsLongAsItsDictionary() {
        String view = "SELECT dictHas('names', n) FROM source";
        run(view, 1);
        run(view, 2);
        assertThat(plannings).isEqualTo(1);

        context().tables().dictionaries().reload(new TableName("default", "names"), context());
        run(view, 3);

        assertThat(plannings).isEqualTo(2);
    }

    private QueryContext context() {
        QueryContext latest =
                node.environment().context(node.environment().transactions().latest());
        return new QueryContext(
                latest.environment(),
                latest.snapshot(),
                latest.currentDatabase(),
                latest.settings(),
                now,
                latest.substitutes(),
                latest.nesting(),
                latest.mayCallOut(),
                AccessContext.SERVER);
    }

    private Object run(String select, long... values) {
        QueryContext context = context();
        Table source = context.catalog().table(new TableName("default", "source"));
        Block block = new Block(List.of(new LongColumn(values)), values.length);
        Plan plan = cache.get(select, () -> BlockInput.of(source, block), context, (rows, dependencies) -> {
            plannings++;
            Query query = ((SelectStatement) Parser.statement(select).statement()).query();
            return Analyzer.query(query, dependencies.watch(context.substituting(source.name(), rows)));
        });
        return context.executor().collect(plan).column(0).get(0);
    }
}
