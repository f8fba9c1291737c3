package dev.penstock.server.produce;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates topics on first use. */
public final class TopicCreator {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int RETRY_MILLIS = 50;

    private TopicCreator() {}

    /** Returns how many partitions the topic has, once each takes messages. A topic that exists is left as it is. */
    public static int ensure(String brokers, String topic, int partitions) throws IOException {
        Map<String, Object> settings = Map.of(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, brokers,
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS,
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        try (Admin admin = Admin.create(settings)) {
            if (!admin.listTopics().names().get().contains(topic)) {
                create(admin, topic, partitions);
            }
            return awaitLeaders(admin, topic);
        } catch (ExecutionException | KafkaException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException(
                    cause instanceof TimeoutException
                            ? "No Kafka broker answered at %s within %d s. Check the address, or start one with `penstock sandbox`"
                                    .formatted(brokers, TIMEOUT_MILLIS / 1000)
                            : "Cannot use topic %s at %s: %s".formatted(topic, brokers, cause.getMessage()),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for " + brokers);
        }
    }

    private static void create(Admin admin, String topic, int partitions)
            throws ExecutionException, InterruptedException {
        try {
            admin.createTopics(List.of(new NewTopic(topic, Optional.of(partitions), Optional.empty())))
                    .all()
                    .get();
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    /**
     * Waits until every partition has a leader, by asking for its end offset. Brokers learn of a new topic a moment
     * after its creation.
     */
    private static int awaitLeaders(Admin admin, String topic) throws ExecutionException, InterruptedException {
        for (int waitedMillis = 0; ; waitedMillis += RETRY_MILLIS) {
            try {
                Map<String, TopicDescription> topics =
                        admin.describeTopics(List.of(topic)).allTopicNames().get();
                Map<TopicPartition, OffsetSpec> ends = requireNonNull(topics.get(topic)).partitions().stream()
                        .collect(toMap(
                                info -> new TopicPartition(topic, info.partition()), info -> OffsetSpec.latest()));
                return admin.listOffsets(ends).all().get().size();
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException) || waitedMillis >= TIMEOUT_MILLIS) {
                    throw e;
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }
}
