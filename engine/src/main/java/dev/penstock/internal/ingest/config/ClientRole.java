package dev.penstock.internal.ingest.config;

/** What a client of Kafka is for. The config can set up each differently. */
public enum ClientRole {
    CONSUMER,
    PRODUCER
}
