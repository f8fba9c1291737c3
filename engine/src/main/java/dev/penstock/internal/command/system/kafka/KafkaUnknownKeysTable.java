package dev.penstock.internal.command.system.kafka;

import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.format.infer.SchemaInference;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.SchemaDrift;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.SystemTable;
import java.util.List;
import java.util.stream.Stream;

/** {@code system.kafka_unknown_keys}: the keys of messages that no column of their Kafka table reads. */
record KafkaUnknownKeysTable(KafkaConfig config, KafkaStreams streams) {
    private record Row(KafkaTable kafka, SchemaDrift.Sighting sighting) {
        UnknownKey key() {
            return sighting.key();
        }

        /** Empty where a new column would not read the key. */
        String type() {
            Type declared = key().type();
            if (key().path().size() > 1 || declared == SimpleType.NOTHING) {
                return "";
            }
            return (declared == null
                            ? SchemaInference.ofJsonValues(key().examples().values(), kafka.settings())
                            : declared)
                    .toString();
        }
    }

    SystemTable table() {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.kafka().table().name().database())
                .text("table", row -> row.kafka().table().name().table())
                .text("key", row -> String.join(".", row.key().path()))
                .text("type", Row::type)
                .column("count", "UInt64", row -> row.key().count())
                .column(
                        "examples",
                        "Array(String)",
                        row -> List.copyOf(row.key().examples().values()))
                .column("first_seen", "DateTime", row -> row.sighting().first())
                .column("last_seen", "DateTime", row -> row.sighting().last())
                .build(
                        "kafka_unknown_keys",
                        snapshot -> KafkaStorage.allIn(snapshot.catalog()).flatMap(table -> rows(table, snapshot)));
    }

    private Stream<Row> rows(Table table, Snapshot snapshot) {
        List<SchemaDrift.Sighting> sightings = KafkaTablesTable.consumers(table, streams).stream()
                .map(ConsumerStatus.Activity::drift)
                .reduce(SchemaDrift.NONE, SchemaDrift::plus)
                .unknownTo(table.storedFields())
                .sightings();
        return sightings.isEmpty()
                ? Stream.empty()
                : KafkaTable.find(table, snapshot, config).stream()
                        .flatMap(kafka -> sightings.stream().map(sighting -> new Row(kafka, sighting)));
    }
}
