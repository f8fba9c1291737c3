package dev.penstock.internal.command.system;

import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Host;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code system.replays}: each POPULATE, SYSTEM REBUILD and repair of the cluster that is running, or has ended in the last day. */
final class ReplaysTable {
    private record Row(Replay replay, String host, long nowMillis) {
        ReplayProgress.Counts counts() {
            return replay.progress().counts();
        }

        String status() {
            if (replay.isRunning()) {
                return replay.status().error().isEmpty() ? "Running" : "Waiting";
            }
            return replay.status().code() == null
                    ? "Finished"
                    : replay.status().code() == ErrorCode.QUERY_WAS_CANCELLED ? "Cancelled" : "Failed";
        }

        double elapsedSeconds() {
            return ((replay.isRunning() ? nowMillis : replay.status().endMillis()) - replay.startMillis()) / 1000.0;
        }

        /** At the rate of the attempt so far. */
        @Nullable
        Double remainingSeconds() {
            double share = counts().share();
            return replay.isRunning() && share > 0
                    ? (nowMillis - replay.progress().attempt().startMillis()) / 1000.0 * (1 - share) / share
                    : null;
        }
    }

    private ReplaysTable() {}

    static SystemTable of(InstantSource clock) {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.replay().table().database())
                .text("table", row -> row.replay().table().table())
                .text(
                        "partition_id",
                        row -> Objects.requireNonNullElse(row.replay().partition(), ""))
                .text("kind", row -> row.replay().kind().name())
                .text("query_id", row -> row.replay().id().toString())
                .text("host", Row::host)
                .text("status", Row::status)
                .column(
                        "start_time",
                        "DateTime",
                        row -> Instant.ofEpochMilli(row.replay().startMillis()))
                .column("elapsed", "Float64", Row::elapsedSeconds)
                .column(
                        "progress",
                        "Float64",
                        row -> row.status().equals("Finished")
                                ? 1.0
                                : row.counts().share())
                .column("remaining_seconds", "Nullable(Float64)", Row::remainingSeconds)
                .column("read_rows", "UInt64", row -> row.counts().done())
                .column("total_rows", "UInt64", row -> row.counts().total())
                .column("skipped_messages", "UInt64", row -> row.counts().skipped())
                .column("attempt", "UInt32", row ->
                        (long) row.replay().progress().attempt().number())
                .text("exception", row -> row.replay().status().error())
                .build(
                        "replays",
                        snapshot -> snapshot.below(StoreKey.REPLAYS).values().stream()
                                .sorted(Comparator.comparingLong(Replay::startMillis))
                                .map(replay -> new Row(
                                        replay,
                                        snapshot.get(StoreKey.HOSTS.child(replay.host()))
                                                .map(Host::name)
                                                .orElse(""),
                                        clock.millis())));
    }
}
