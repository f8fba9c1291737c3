package dev.penstock.internal.command.system.kafka;

import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.SystemTable;
import java.util.List;

/** The system tables that show this node's Kafka consumers. */
public final class KafkaConsumerSystemTables {
    private final QueryEnvironment environment;
    private final KafkaConfig config;
    private final KafkaStreams streams;
    private final KafkaHistoryTable history;

    public KafkaConsumerSystemTables(QueryEnvironment environment, KafkaConfig config, KafkaStreams streams) {
        this.environment = environment;
        this.config = config;
        this.streams = streams;
        this.history = new KafkaHistoryTable(environment.clock(), streams);
    }

    public List<SystemTable> all() {
        return List.of(
                KafkaTablesTable.of(config, streams),
                new KafkaConsumersTable(config, streams).table(),
                new KafkaConsumersInfoTable(environment.clock(), streams).table(),
                new KafkaTakeoversTable(config, streams).table(),
                new KafkaUnknownKeysTable(config, streams).table(),
                history.table());
    }

    /** To be called about once a second, by one thread. */
    public void sampleHistory() {
        history.sample(environment.transactions().latest());
    }
}
