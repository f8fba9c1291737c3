package dev.penstock.internal.ingest.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * Finds out what a partition holds at an offset, by trying to read there. Each try has a new consumer of no group, since
 * one that has failed may give the same failure again for another offset.
 */
record PartitionProbe(KafkaTable table) {
    private static final Duration POLL = Duration.ofMillis(100);

    /** A larger first batch is still fetched whole. */
    private static final int FETCH_BYTES = 64 << 10;

    /** The client has no type for corruption, and reports most kinds as a plain KafkaException. */
    static boolean mayBeCorruption(KafkaException failure) {
        return (failure.getClass() == KafkaException.class
                        || failure instanceof CorruptRecordException
                        || failure instanceof InvalidRecordException)
                && !(Throwables.getRootCause(failure) instanceof Error);
    }

    /** What is wrong with the batch of the first message from the offset on, if anything is. */
    Optional<String> corruptionAt(TopicPartition partition, long offset) {
        return withConsumer(consumer -> {
            consumer.assign(List.of(partition));
            consumer.seek(partition, offset);
            long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
            long deadline = System.nanoTime() + ClientProperties.DEADLINE.toNanos();
            try {
                while (consumer.position(partition) < end && consumer.poll(POLL).isEmpty()) {
                    if (System.nanoTime() - deadline > 0) {
                        throw new TimeoutException();
                    }
                }
                return Optional.empty();
            } catch (OffsetOutOfRangeException e) {
                return Optional.empty();
            } catch (KafkaException e) {
                if (!mayBeCorruption(e)) {
                    throw e;
                }
                return Optional.of(String.valueOf(Throwables.getRootCause(e).getMessage()));
            }
        });
    }

    /** Goes from one corrupt batch to the next, so that it passes over no sound one between them. */
    long firstReadableOffset(TopicPartition partition, long from, long end, Runnable checkpoint) {
        Function<Long, Optional<String>> failureAt = offset -> {
            checkpoint.run();
            // Some texts name the offset that was asked for, which says nothing about the batch.
            return offset >= end
                    ? Optional.empty()
                    : corruptionAt(partition, offset).map(text -> text.replaceAll("\\b" + offset + "\\b", ""));
        };
        long offset = from;
        for (Optional<String> failure = failureAt.apply(offset);
                failure.isPresent();
                failure = failureAt.apply(offset)) {
            offset = endOfBatch(offset, failure, failureAt);
        }
        return offset;
    }

    /** The client does not tell a batch's length, but every offset within the batch fails in the same way. */
    private static long endOfBatch(long offset, Optional<String> failure, Function<Long, Optional<String>> failureAt) {
        long inside = offset;
        long beyond = offset + 1;
        while (failureAt.apply(beyond).equals(failure)) {
            inside = beyond;
            beyond += beyond - offset;
        }
        while (beyond - inside > 1) {
            long middle = inside + (beyond - inside) / 2;
            if (failureAt.apply(middle).equals(failure)) {
                inside = middle;
            } else {
                beyond = middle;
            }
        }
        return beyond;
    }

    boolean isAnyTruncated(Map<PartitionId, PartitionPosition> positions) {
        return withConsumer(consumer -> {
            consumer.assign(
                    positions.keySet().stream().map(KafkaGroupConsumer::toKafka).toList());
            // The client checks a position only if it knows the partition's leader, which this makes it look up.
            consumer.endOffsets(consumer.assignment());
            positions.forEach((partition, position) -> consumer.seek(
                    KafkaGroupConsumer.toKafka(partition),
                    KafkaGroupConsumer.toKafka(position.offset(), position.epoch())));
            try {
                consumer.assignment().forEach(consumer::position);
                return false;
            } catch (LogTruncationException e) {
                return true;
            }
        });
    }

    private <T> T withConsumer(Function<KafkaConsumer<ByteBuffer, ByteBuffer>, T> work) {
        Map<String, Object> properties = KafkaTopicReader.properties(table);
        properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1);
        properties.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, FETCH_BYTES);
        try {
            KafkaConsumer<ByteBuffer, ByteBuffer> consumer =
                    new KafkaConsumer<>(properties, new ByteBufferDeserializer(), new ByteBufferDeserializer());
            try {
                return work.apply(consumer);
            } finally {
                consumer.close(CloseOptions.timeout(POLL));
            }
        } catch (KafkaException e) {
            throw RealKafkaCluster.readFailure(table, e);
        }
    }
}
