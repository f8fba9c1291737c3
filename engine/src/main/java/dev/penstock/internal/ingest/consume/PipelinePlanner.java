package dev.penstock.internal.ingest.consume;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.block.VersionedPipeline;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.QueryContext;
import java.time.Duration;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Plans a consumer's pipeline again after DDL, and after a failure that may have ended by itself. */
final class PipelinePlanner {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private final Table table;
    private final ConsumerStatistics statistics;
    private final Countdown pause;

    private @Nullable Catalog catalog;
    private @Nullable VersionedPipeline planned;
    private @Nullable PenstockException failure;

    PipelinePlanner(Table table, ConsumerStatistics statistics, InstantSource clock) {
        this.table = table;
        this.statistics = statistics;
        this.pause = new Countdown(clock);
    }

    /** Planning also reads tables, so it may fail for a reason that ends without any DDL. */
    boolean isDue(Snapshot snapshot) {
        return !snapshot.catalog().equals(catalog) || (failure != null && pause.isOver());
    }

    /** The last pipeline serves again if DDL has left alone all that it rests on. */
    VersionedPipeline plan(QueryContext context) {
        catalog = context.catalog();
        if (planned == null || planned.needsPlanning(context)) {
            planned = VersionedPipeline.of(table.id(), context);
        }
        failure = null;
        return planned;
    }

    void failed(PenstockException error) {
        planned = null;
        failure = error;
        pause.start(RETRY_PAUSE);
        // A table that is dropped, or has lost its last view, is about to lose its consumer too.
        if (catalog != null
                && !catalog.views(table.name()).isEmpty()
                && catalog.find(table.name()).isPresent()) {
            statistics.failed(error.getMessage(), error);
        }
    }

    /** Makes the next step plan from scratch. */
    void forget() {
        catalog = null;
        planned = null;
    }

    /** The catalog that was last planned for. */
    @Nullable
    Catalog catalog() {
        return catalog;
    }

    /** Why the pipeline cannot be planned, or nothing. */
    String error() {
        return failure == null ? "" : failure.getMessage();
    }
}
