package dev.penstock.internal.ingest.client;

/** An offset that Kafka keeps for a consumer group. The metadata says who committed it. */
public record GroupOffset(long offset, String metadata) {}
