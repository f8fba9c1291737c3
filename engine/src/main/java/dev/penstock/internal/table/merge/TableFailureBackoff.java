package dev.penstock.internal.table.merge;

import static dev.penstock.spi.ErrorCode.TOO_FEW_LIVE_REPLICAS;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables in which one kind of background work has failed lately. They rest from that kind alone. */
final class TableFailureBackoff {
    private static final Logger LOG = LoggerFactory.getLogger(TableFailureBackoff.class);
    private static final Duration REST = Duration.ofSeconds(30);

    private final QueryEnvironment environment;
    private final BooleanSupplier isStopping;
    private final Map<UUID, Instant> failures = new ConcurrentHashMap<>();

    TableFailureBackoff(QueryEnvironment environment, BooleanSupplier isStopping) {
        this.environment = environment;
        this.isStopping = isStopping;
    }

    /** Whether this node should do the work in the table now. */
    boolean allows(Table table) {
        failures.values()
                .removeIf(time -> time.plus(REST).isBefore(environment.clock().instant()));
        return !failures.containsKey(table.id())
                && !isStopping.getAsBoolean()
                && environment.transactions().locks().leases().isMergeLeader(table.id());
    }

    /** Returns what the work returns, or false if it fails. */
    boolean attempt(Table table, BooleanSupplier work) {
        try {
            return work.getAsBoolean();
        } catch (RuntimeException | OutOfMemoryError e) {
            if (e instanceof PenstockException known && known.errorCode() == TOO_FEW_LIVE_REPLICAS) {
                return false;
            }
            failures.put(table.id(), environment.clock().instant());
            if (!isStopping.getAsBoolean()
                    && environment.transactions().latest().table(table.id()).isPresent()) {
                LOG.atWarn()
                        .setCause(e instanceof PenstockException ? null : e)
                        .log(
                                "A merge or a move in {} failed, and will be tried again: {}",
                                table.name(),
                                e.getMessage());
            }
            return false;
        }
    }
}
