package dev.penstock.internal.ingest.client;

import java.util.Set;

/**
 * A consumer that Kafka counts as a live member of a group.
 *
 * @param topics those of which it has partitions. There are none while the group rebalances
 */
public record GroupMember(String clientId, String host, Set<String> topics) {}
