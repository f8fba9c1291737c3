package dev.penstock.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.command.cluster.DdlTaskSubmitter;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement.DdlStatement;
import dev.penstock.internal.table.definition.IcebergLayout;
import dev.penstock.internal.table.query.QueryContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables of one name on different nodes, each with rows of its own, have the same field ids in Iceberg. */
class ShardFieldIdsTest {
    private static final String ENGINE = " ENGINE = MergeTree ORDER BY id SETTINGS iceberg = 1";

    @Test
    void aNodeThatLagsOrJoinsLaterHasTheIdsOfTheOthers(@TempDir Path directory) throws IOException {
        try (PlanExecutor executor = new PlanExecutor(directory, directory.resolve("spill"), 1L << 30);
                SimulatedCluster cluster = new SimulatedCluster(
                        directory,
                        Defect.NONE,
                        executor,
                        InstantSource.system(),
                        new Random(1),
                        (frozen, takeOver) -> {})) {
            List<Replica> nodes = cluster.replicas();
            nodes.subList(0, 2).forEach(Replica::start);
            for (String statement : List.of(
                    "CREATE TABLE t ON CLUSTER c (id UInt8, a Map(String, String), b UInt8, c UInt8)" + ENGINE,
                    "ALTER TABLE t ON CLUSTER c DROP COLUMN a, RENAME COLUMN b TO a",
                    "ALTER TABLE t ON CLUSTER c ADD COLUMN b Array(UInt8) FIRST, MODIFY COLUMN c String")) {
                new DdlTaskSubmitter(context(nodes.get(0))).enter("c", statement.getBytes(UTF_8));
            }
            String expected = "b 7, id 1, a 5, c 9";
            for (Replica node : nodes.subList(0, 2)) {
                node.node().committer().syncWithStore();
                node.node().taskRunner().runDue();
                assertThat(ids(node)).isEqualTo(expected);
            }

            nodes.get(2).start();
            assertThat(ids(nodes.get(2))).as("copied at a node's first start").isEqualTo(expected);

            DdlCommands.execute(
                    (DdlStatement) Parser.statement(
                                    "CREATE OR REPLACE TABLE t (b Array(UInt8), id UInt8, a UInt8, c String)" + ENGINE)
                            .statement(),
                    context(nodes.get(2)));
            assertThat(ids(nodes.get(2))).as("created with the final columns").isEqualTo(expected);
        }
    }

    private static QueryContext context(Replica replica) {
        RunningNode node = replica.node();
        node.committer().syncWithStore();
        return node.environment().context(node.latest(), Database.DEFAULT, QuerySettings.defaults());
    }

    private static String ids(Replica node) {
        return IcebergLayout.schemaOf(node.table("t")).orElseThrow().columns().stream()
                .map(column -> column.name() + " " + column.id())
                .collect(joining(", "));
    }
}
