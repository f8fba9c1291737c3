package dev.penstock.internal.command.system;

import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.SystemTable;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;

/** The tables of the database system that are computed when they are read, but for {@link ClusterTables}. */
public final class SystemTableList {
    private SystemTableList() {}

    public static List<SystemTable> of(
            QueryEnvironment environment, KafkaConfig config, KafkaStreams streams, RunningQueries jobs) {
        InstantSource clock = environment.clock();
        return Stream.of(
                        CatalogTables.of(environment.tables().systemTables(), environment.parts()),
                        DialectTables.all(),
                        List.of(
                                FunctionsTable.table(),
                                NamedCollectionsTable.of(config),
                                ProcessesTable.of(jobs, clock),
                                MutationsTable.of(jobs, clock),
                                KafkaTablesTable.of(config, streams),
                                new KafkaConsumersTable(config, streams).table(),
                                new KafkaConsumersInfoTable(clock, streams).table()))
                .flatMap(List::stream)
                .toList();
    }
}
