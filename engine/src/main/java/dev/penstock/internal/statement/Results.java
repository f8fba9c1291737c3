package dev.penstock.internal.statement;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.duckdb.Cursor;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Plan;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Runs a statement's plan, and writes its rows to the reply as they come. */
record Results(OutputFormat format, QueryContext context, Reply reply) {
    /** For the report of work that is done, which a late cancellation must not turn into an error. */
    void writeReport(Plan plan) throws IOException {
        write(plan, Optional.empty(), context.executor().serving(Job.BACKGROUND));
    }

    void write(Plan plan, Optional<Plan> totals) throws IOException {
        write(plan, totals, context.executor());
    }

    private void write(Plan plan, Optional<Plan> totals, Executor executor) throws IOException {
        Job job = context.job();
        Optional<Block> totalsRow = totals.map(executor::collect).filter(row -> row.rowCount() > 0);
        try (Cursor cursor = executor.open(plan)) {
            Optional<Block> block = cursor.next(1);
            try (Encoder encoder = reply.encoder(format, plan.fields(), context.settings(), context.schemas())) {
                for (; block.isPresent(); block = cursor.next(1)) {
                    reply.setRead(job.read(), job.toRead());
                    reply.addResultRows(block.get().rowCount());
                    encoder.write(block.get());
                }
                totalsRow.ifPresent(encoder::addTotals);
                encoder.finish(Duration.between(context.now(), context.clock().instant()));
            }
        }
    }
}
