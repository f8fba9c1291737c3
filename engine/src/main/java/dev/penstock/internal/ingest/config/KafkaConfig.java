package dev.penstock.internal.ingest.config;

import dev.penstock.internal.table.file.FileFunctions;
import java.util.Map;

/**
 * What the server's config says of Kafka. It stays in the process, and never reaches the store.
 *
 * @param section the client properties of tables that name no collection, each name starting with {@code kafka.}
 * @param collections the values of each, by its name
 */
public record KafkaConfig(Map<String, String> section, Map<String, Map<String, String>> collections) {
    public static final KafkaConfig NONE = new KafkaConfig(Map.of(), Map.of());

    public KafkaConfig {
        section = Map.copyOf(section);
        collections = Map.copyOf(collections);
    }

    /** Refuses a name or a value that neither a Kafka table nor a table function could take. */
    public static void check(String name, String value) {
        if (!FileFunctions.takesKey(name)) {
            KafkaSettings.checkShared(name, value);
        }
    }

    /** Whether a value names a file, which the config may give relative to its own place. */
    public static boolean isPath(String name, String value) {
        return !value.isEmpty()
                && ClientProperty.parse(name, value)
                        .filter(entry -> entry.key().isPath(value))
                        .isPresent();
    }

    /** Without the values, which may be secret. */
    @Override
    public String toString() {
        return "KafkaConfig" + collections.keySet();
    }
}
