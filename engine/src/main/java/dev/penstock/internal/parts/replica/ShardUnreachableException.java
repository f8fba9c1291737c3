package dev.penstock.internal.parts.replica;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.util.UUID;

/** No replica has supplied a part of another node's table. A query that may skip that shard is planned again without it. */
public final class ShardUnreachableException extends PenstockException {
    private static final long serialVersionUID = 1;

    private final UUID table;

    ShardUnreachableException(UUID table, String message) {
        super(ErrorCode.NO_REPLICA_HAS_PART, message);
        this.table = table;
    }

    public UUID table() {
        return table;
    }
}
