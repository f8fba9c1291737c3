package dev.penstock.internal;

import java.nio.file.Path;
import java.util.Map;

/**
 * How an engine uses the machine.
 *
 * @param queryMemoryBytes the memory that queries and merges share, beyond which they spill to disk
 * @param macros values for {@code {name}} in the settings of Kafka tables
 */
public record EngineOptions(Path dataDirectory, long queryMemoryBytes, Map<String, String> macros) {}
