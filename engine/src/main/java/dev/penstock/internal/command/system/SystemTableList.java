package dev.penstock.internal.command.system;

import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.table.dictionary.Dictionaries;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.SystemTable;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/** The tables of the database system that are computed when they are read, but for those of the cluster and of consumers. */
public final class SystemTableList {
    private SystemTableList() {}

    public static List<SystemTable> of(
            QueryEnvironment environment,
            KafkaConfig config,
            Dictionaries dictionaries,
            RunningQueries jobs,
            Merger merger) {
        InstantSource clock = environment.clock();
        List<SystemTable> tables = new ArrayList<>(CatalogTables.of(environment.tables(), environment.parts()));
        tables.add(PartColumnsTable.of(new PartSizes(environment.parts())));
        tables.add(SkipIndexesTable.of(environment));
        tables.add(ProjectionsTable.table());
        tables.add(ProjectionPartsTable.of(environment));
        tables.add(MergesTable.of(merger, clock));
        tables.addAll(SettingAndTypeTables.all());
        tables.add(FunctionsTable.table());
        tables.add(ReplaysTable.of(environment.clock()));
        tables.add(DictionariesTable.of(dictionaries));
        tables.add(NamedCollectionsTable.of(config));
        tables.add(ProcessesTable.of(jobs, clock));
        tables.add(MutationsTable.of(jobs, clock));
        tables.add(KafkaOutboxesTable.table());
        return tables;
    }
}
