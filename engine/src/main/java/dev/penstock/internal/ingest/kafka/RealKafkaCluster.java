package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.GroupConsumer;
import dev.penstock.internal.ingest.client.GroupMember;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.PollInterval;
import dev.penstock.internal.ingest.client.TopicAccessException;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.client.TopicReader;
import dev.penstock.internal.ingest.config.ClientRole;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka cluster, reached through Kafka's admin client. It connects at its first use, so a broker that is down or
 * unknown fails calls and nothing else.
 */
public final class RealKafkaCluster implements KafkaCluster {
    private final KafkaTable table;
    private final UUID storeId;
    private final Subscription subscription;
    private @Nullable Admin admin;
    /** The admin client whose login has failed. It is replaced, so that the credentials are read again. */
    private volatile @Nullable Admin refused;

    private boolean closed;

    public RealKafkaCluster(KafkaTable table, UUID storeId) {
        this.table = table;
        this.storeId = storeId;
        this.subscription = new Subscription(table.topics());
    }

    @Override
    public CompletableFuture<TopicMetadata> metadata() {
        return ask(client -> future(client.describeCluster().clusterId())
                .thenCompose(clusterId ->
                        describeTopics(client).thenCompose(topics -> metadata(client, clusterId, topics))));
    }

    /** A topic that does not exist is in neither. */
    private record Topics(List<TopicDescription> described, Set<String> denied) {}

    private CompletableFuture<Topics> describeTopics(Admin client) {
        return subscription.hasPatterns()
                ? future(client.listTopics().names())
                        .thenCompose(existing -> describeTopics(client, subscription.match(existing)))
                : describeTopics(client, table.topics());
    }

    private static CompletableFuture<Topics> describeTopics(Admin client, Collection<String> names) {
        Set<String> denied = ConcurrentHashMap.newKeySet();
        List<CompletableFuture<Optional<TopicDescription>>> topics =
                client.describeTopics(names).topicNameValues().entrySet().stream()
                        .map(topic -> future(topic.getValue())
                                .thenApply(Optional::of)
                                .exceptionallyCompose(failure -> {
                                    if (unwrap(failure) instanceof TopicAuthorizationException) {
                                        denied.add(topic.getKey());
                                    } else if (!(unwrap(failure) instanceof UnknownTopicOrPartitionException)) {
                                        return CompletableFuture.failedFuture(failure);
                                    }
                                    return CompletableFuture.completedFuture(Optional.empty());
                                }))
                        .toList();
        return CompletableFuture.allOf(topics.toArray(CompletableFuture<?>[]::new))
                .thenApply(unused -> new Topics(
                        topics.stream().flatMap(topic -> topic.join().stream()).toList(), Set.copyOf(denied)));
    }

    private CompletableFuture<TopicMetadata> metadata(Admin client, String clusterId, Topics topics) {
        if (topics.described().isEmpty() && !topics.denied().isEmpty()) {
            throw new TopicAuthorizationException(topics.denied());
        }
        subscription.leaveOut(topics.denied());
        List<TopicPartition> partitions = new ArrayList<>();
        Set<PartitionId> leaderless = new HashSet<>();
        for (TopicDescription topic : topics.described()) {
            for (TopicPartitionInfo partition : topic.partitions()) {
                // Asking for its offsets would hold up the answer for all the others.
                if (partition.leader() == null || partition.leader().isEmpty()) {
                    leaderless.add(new PartitionId(topic.name(), partition.partition()));
                } else {
                    partitions.add(new TopicPartition(topic.name(), partition.partition()));
                }
            }
        }
        IsolationLevel isolation = ClientProperties.isolation(table);
        CompletableFuture<Map<TopicPartition, ListOffsetsResultInfo>> watermarks =
                offsets(client, partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
        // Asked second, so that only an open transaction can leave an end before its high watermark.
        CompletableFuture<Map<TopicPartition, ListOffsetsResultInfo>> stableEnds =
                watermarks.thenCompose(unused -> offsets(client, partitions, OffsetSpec.latest(), isolation));
        return offsets(client, partitions, OffsetSpec.earliest(), isolation).thenCombine(stableEnds, (starts, ends) -> {
            Map<PartitionId, TopicMetadata.Range> ranges = new HashMap<>();
            Map<PartitionId, TopicMetadata.LogEnd> logEnds = new HashMap<>();
            starts.forEach((partition, start) -> {
                ListOffsetsResultInfo end = requireNonNull(ends.get(partition));
                long watermark =
                        requireNonNull(watermarks.join().get(partition)).offset();
                // The end always comes with the leader's epoch. The start has one only if the log keeps epochs.
                Integer epoch =
                        start.leaderEpoch().flatMap(unused -> end.leaderEpoch()).orElse(null);
                PartitionId id = KafkaGroupConsumer.fromKafka(partition);
                ranges.put(id, new TopicMetadata.Range(start.offset(), end.offset()));
                logEnds.put(id, new TopicMetadata.LogEnd(Math.max(watermark, end.offset()), epoch));
            });
            return new TopicMetadata(clusterId, ids(topics), ranges, logEnds, leaderless, topics.denied());
        });
    }

    private static CompletableFuture<Map<TopicPartition, ListOffsetsResultInfo>> offsets(
            Admin client, List<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> request =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which));
        return future(
                client.listOffsets(request, new ListOffsetsOptions(isolation)).all());
    }

    @Override
    public CompletableFuture<Map<PartitionId, GroupOffset>> groupOffsets() {
        return ask(
                client -> future(client.listConsumerGroupOffsets(table.group()).partitionsToOffsetAndMetadata())
                        .thenApply(KafkaGroupConsumer::fromKafka));
    }

    @Override
    public CompletableFuture<List<GroupMember>> foreignMembers() {
        return ask(client -> future(
                        client.describeConsumerGroups(List.of(table.group())).all())
                .thenApply(groups -> requireNonNull(groups.get(table.group())).members().stream()
                        .filter(member -> !member.groupInstanceId()
                                .orElse("")
                                .startsWith(ClientProperties.instancePrefix(storeId)))
                        .map(RealKafkaCluster::member)
                        .toList())
                .exceptionallyCompose(failure -> unwrap(failure) instanceof GroupIdNotFoundException
                        ? CompletableFuture.completedFuture(List.of())
                        : CompletableFuture.failedFuture(failure)));
    }

    private static GroupMember member(MemberDescription member) {
        return new GroupMember(
                member.clientId(),
                member.host().replaceFirst("^/", ""),
                member.assignment().topicPartitions().stream()
                        .map(TopicPartition::topic)
                        .collect(Collectors.toSet()));
    }

    @Override
    public CompletableFuture<Map<String, String>> topicIds(Set<String> topics) {
        return ask(client -> describeTopics(client, topics).thenApply(RealKafkaCluster::ids));
    }

    @Override
    public CompletableFuture<Set<String>> compactedTopics(Set<String> topics) {
        List<ConfigResource> asked = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        return ask(client -> client.describeConfigs(asked)
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(configs -> asked.stream()
                        .filter(topic -> isCompacted(requireNonNull(configs.get(topic))))
                        .map(ConfigResource::name)
                        .collect(Collectors.toSet())));
    }

    private static boolean isCompacted(Config topic) {
        ConfigEntry policy = topic.get(TopicConfig.CLEANUP_POLICY_CONFIG);
        return policy != null && policy.value().contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    }

    @Override
    public TopicReader reader() {
        return new KafkaTopicReader(table);
    }

    private static Map<String, String> ids(Topics topics) {
        return topics.described().stream()
                .collect(Collectors.toMap(
                        TopicDescription::name, topic -> topic.topicId().toString()));
    }

    @Override
    public CompletableFuture<Map<PartitionId, Long>> offsetsAt(Set<PartitionId> partitions, long timestampMillis) {
        List<TopicPartition> asked =
                partitions.stream().map(KafkaGroupConsumer::toKafka).toList();
        return ask(client -> offsets(
                        client, asked, OffsetSpec.forTimestamp(timestampMillis), ClientProperties.isolation(table))
                .thenApply(found -> found.entrySet().stream()
                        .filter(entry -> entry.getValue().offset() >= 0)
                        .collect(Collectors.toMap(
                                entry -> KafkaGroupConsumer.fromKafka(entry.getKey()),
                                entry -> entry.getValue().offset()))));
    }

    @Override
    public boolean isAnyTruncated(Map<PartitionId, PartitionPosition> positions) {
        return new PartitionProbe(table).isAnyTruncated(positions);
    }

    @Override
    public long firstReadableOffset(PartitionId partition, TopicMetadata.Range range, Runnable checkpoint) {
        return new PartitionProbe(table)
                .firstReadableOffset(KafkaGroupConsumer.toKafka(partition), range.start(), range.end(), checkpoint);
    }

    @Override
    public GroupConsumer join(int index, PollInterval polling, GroupConsumer.Listener listener) {
        try {
            return new KafkaGroupConsumer(
                    table, ClientProperties.consumer(table, storeId, index, polling), polling, subscription, listener);
        } catch (KafkaException e) {
            throw failure(table, e);
        }
    }

    private <T> CompletableFuture<T> ask(Function<Admin, CompletableFuture<T>> question) {
        try {
            Admin client = admin();
            return question.apply(client).exceptionallyCompose(failure -> {
                if (unwrap(failure) instanceof AuthenticationException) {
                    refused = client;
                }
                return CompletableFuture.failedFuture(readFailure(table, failure));
            });
        } catch (KafkaException e) {
            return CompletableFuture.failedFuture(failure(table, e));
        } catch (PenstockException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private synchronized Admin admin() {
        if (closed) {
            throw new KafkaException("The table has stopped reading");
        }
        if (admin != null && admin.equals(refused)) {
            admin.close(Duration.ofMillis(1));
            admin = null;
        }
        if (admin == null) {
            admin = Admin.create(ClientProperties.admin(table, ClientRole.CONSUMER));
        }
        return admin;
    }

    private static <T> CompletableFuture<T> future(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture();
    }

    private static Throwable unwrap(Throwable failure) {
        boolean wraps = failure instanceof CompletionException || failure.getClass() == KafkaException.class;
        return wraps && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
    }

    /** For calls that need no right on a topic but READ. */
    static PenstockException readFailure(KafkaTable table, Throwable failure) {
        return unwrap(failure) instanceof TopicAuthorizationException denial
                        && !denial.unauthorizedTopics().isEmpty()
                ? new TopicAccessException(denial.unauthorizedTopics())
                : failure(table, failure);
    }

    static PenstockException failure(KafkaTable table, Throwable failure) {
        Throwable cause = unwrap(failure);
        String brokers = String.join(",", table.brokers());
        return new PenstockException(
                NETWORK_ERROR,
                cause instanceof TimeoutException
                        ? "Kafka at %s did not answer within %d s. Check kafka_broker_list and kafka_security_protocol, and that the addresses the brokers advertise can be reached from here%s"
                                .formatted(
                                        brokers,
                                        ClientProperties.DEADLINE.toSeconds(),
                                        SaslProperties.timeoutAdvice(table.client(ClientRole.CONSUMER)))
                        : "Kafka at " + brokers + ": " + explanation(cause),
                failure);
    }

    /** Of a failed handshake, only the last cause says what is wrong. */
    private static String explanation(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return failure.getMessage() + (root.equals(failure) ? "" : ": " + root.getMessage());
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (admin != null) {
            admin.close(Duration.ofMillis(1));
        }
    }
}
