package dev.penstock.internal.system;

import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.keeper.Znode;
import dev.penstock.internal.node.Node;
import dev.penstock.internal.node.SystemTable;
import dev.penstock.internal.stream.Streams;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The tables of the database system that are computed when they are read. */
public final class AllTables {
    private AllTables() {}

    public static List<SystemTable> of(Node node, Streams streams, Jobs jobs, Supplier<List<Znode>> znodes) {
        return Stream.of(
                        CatalogTables.of(node),
                        DialectTables.all(),
                        List.of(
                                FunctionsTable.table(),
                                CollectionsTable.of(node.kafkaConfig()),
                                ProcessesTable.of(jobs, node.clock()),
                                MutationsTable.of(jobs, node.clock()),
                                StreamsTable.of(node, streams),
                                new ConsumersTable(node, streams).table(),
                                new PartitionsTable(node, streams).table()),
                        ClusterTables.of(node, znodes))
                .flatMap(List::stream)
                .toList();
    }
}
