package example;

import dev.penstock.Penstock;
import dev.penstock.Row;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.Map;

/** Loads the topic {@code events} and counts it. The arguments are a broker's address and a data directory. */
public final class Embedded {
    private Embedded() {}

    public static void main(String[] arguments) {
        try (Penstock penstock = Penstock.open(Path.of(arguments[1]))) {
            penstock.execute("""
                    CREATE TABLE IF NOT EXISTS events (id UInt64, kind LowCardinality(String), at DateTime)
                    ENGINE = MergeTree ORDER BY (kind, at)""");
            penstock.execute("""
                    CREATE TABLE IF NOT EXISTS queue (id UInt64, kind String, at DateTime)
                    ENGINE = Kafka SETTINGS kafka_broker_list = {broker:String}, kafka_topic_list = 'events',
                        kafka_group_name = 'embedded', kafka_format = 'JSONEachRow'""", Map.of("broker", arguments[0]));
            penstock.execute("CREATE MATERIALIZED VIEW IF NOT EXISTS load TO events AS SELECT id, kind, at FROM queue");

            // Rows now arrive in the background. This waits for those that the topic already holds.
            penstock.execute("SYSTEM SYNC KAFKA queue");

            String query = "SELECT kind, count() AS total, max(at) AS last FROM events GROUP BY kind ORDER BY kind";
            for (Row row : penstock.query(query)) {
                ZonedDateTime last = row.get("last", ZonedDateTime.class);
                System.out.printf(
                        "%s: %d, the last at %s%n",
                        row.get("kind", String.class), row.getLong("total"), last.toInstant());
            }
        }
    }
}
