package dev.penstock.internal.sql.context;

import dev.penstock.internal.sql.syntax.SettingsClause;
import java.util.Optional;

/**
 * A call of one of the table functions that ask Kafka. A format or a structure that is absent is to be inferred.
 *
 * @param cluster the brokers, or the name of a collection that says how to reach them
 * @param client the client properties that the call gives by name, such as credentials
 */
public record KafkaTableFunction(
        Kind kind,
        String cluster,
        boolean isCollection,
        SettingsClause client,
        String topic,
        Optional<String> format,
        Optional<String> structure) {
    public enum Kind {
        /** {@code kafka}: all messages of a topic. */
        MESSAGES,
        /** {@code kafkaSample}: the messages that inference looks at, the bad ones too. */
        SAMPLE,
        /** {@code kafkaTopics}: the topics themselves. */
        TOPICS
    }
}
