package dev.penstock.internal.catalog;

/**
 * How far a consumer group has got in a partition, with the rows before it stored.
 *
 * @param offset the next to read
 * @param topicId tells a topic from an earlier one of the same name
 */
public record Position(long offset, String topicId, long rowsRead) {}
