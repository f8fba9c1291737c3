package dev.penstock.internal.ingest.kafka;

import java.util.zip.CRC32;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** librdkafka's partitioners, so that a key stays in the partition where ClickHouse put it. */
enum Partitioner {
    RANDOM,
    CONSISTENT,
    CONSISTENT_RANDOM,
    MURMUR2,
    MURMUR2_RANDOM;

    /** Null where any partition will do. */
    @Nullable
    Integer partition(byte[] key, int partitions) {
        if (this == RANDOM || (key.length == 0 && (this == CONSISTENT_RANDOM || this == MURMUR2_RANDOM))) {
            return null;
        }
        if (this == MURMUR2 || this == MURMUR2_RANDOM) {
            return Utils.toPositive(Utils.murmur2(key)) % partitions;
        }
        CRC32 hash = new CRC32();
        hash.update(key);
        return (int) (hash.getValue() % partitions);
    }
}
