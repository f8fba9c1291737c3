package dev.penstock.internal.system;

import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.node.QueryEnvironment;
import dev.penstock.internal.node.SystemTable;
import dev.penstock.internal.stream.Streams;
import dev.penstock.internal.table.KafkaConfig;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;

/** The tables of the database system that are computed when they are read, but for {@link ClusterTables}. */
public final class AllTables {
    private AllTables() {}

    public static List<SystemTable> of(QueryEnvironment environment, KafkaConfig config, Streams streams, Jobs jobs) {
        InstantSource clock = environment.clock();
        return Stream.of(
                        CatalogTables.of(environment.tables().systemTables(), environment.parts()),
                        DialectTables.all(),
                        List.of(
                                FunctionsTable.table(),
                                CollectionsTable.of(config),
                                ProcessesTable.of(jobs, clock),
                                MutationsTable.of(jobs, clock),
                                StreamsTable.of(config, streams),
                                new ConsumersTable(config, streams).table(),
                                new PartitionsTable(clock, streams).table()))
                .flatMap(List::stream)
                .toList();
    }
}
