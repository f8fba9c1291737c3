package dev.penstock.internal.sql.context;

import java.util.Optional;

/**
 * A call of the table function kafka. A format or a structure that is absent is to be inferred.
 *
 * @param cluster the brokers, or the name of a collection that says how to reach them
 */
public record KafkaTableFunction(
        String cluster, boolean isCollection, String topic, Optional<String> format, Optional<String> structure) {}
