package dev.penstock.internal.cluster;

import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.log.Brokers;
import dev.penstock.internal.replica.Peers;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Presence;
import dev.penstock.internal.table.KafkaConfig;
import java.time.InstantSource;

/**
 * What a node needs of the world around it.
 *
 * @param minimumCopies how many replicas sync a part before its commit, while that many are in reach
 */
public record Outfit(
        MetaStore store,
        Presence presence,
        Peers peers,
        Brokers brokers,
        DataDirectory directory,
        Executor executor,
        InstantSource clock,
        int minimumCopies,
        int journalLength,
        KafkaConfig kafkaConfig) {}
