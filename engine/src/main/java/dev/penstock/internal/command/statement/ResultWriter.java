package dev.penstock.internal.command.statement;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.table.query.QueryContext;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Runs a statement's plan, and writes its rows to the reply as they come. */
record ResultWriter(OutputFormat format, QueryContext context, Reply reply) {
    /** For the report of work that is done, which neither a late cancellation nor a limit may turn into an error. */
    void writeReport(Plan plan) throws IOException {
        write(
                plan,
                Optional.empty(),
                context.executor().forJob(QueryJob.BACKGROUND),
                LimitSettings.removeFrom(context.settings()));
    }

    void write(Plan plan, Optional<Plan> totals) throws IOException {
        write(plan, totals, context.executor(), context.settings());
    }

    private void write(Plan plan, Optional<Plan> totals, PlanExecutor executor, Settings limits) throws IOException {
        QueryJob job = context.job();
        job.observer().starts();
        Optional<Block> totalsRow = LimitedResult.untilTimeout(context.settings(), () -> totals.map(executor::collect))
                .filter(row -> row.rowCount() > 0);
        ResultExtremes extremes = new ResultExtremes(plan.fields());
        try (ResultCursor cursor = new LimitedResult(plan, executor, limits)) {
            Optional<Block> block = cursor.next(1);
            job.markAwaitingClient();
            try (Encoder encoder = reply.encoder(format, plan.fields(), context.settings(), context.schemas())) {
                while (block.isPresent()) {
                    reply.setRead(job.read(), job.toRead());
                    reply.addResultRows(block.get().rowCount());
                    job.observer().returns(block.get());
                    block.filter(unused -> context.settings().get(QuerySettings.EXTREMES))
                            .ifPresent(extremes::add);
                    encoder.write(block.get());
                    block = cursor.next(1);
                    job.markAwaitingClient();
                }
                totalsRow.ifPresent(encoder::addTotals);
                extremes.rows().ifPresent(encoder::addExtremes);
                encoder.setRead(job.read());
                encoder.finish(Duration.between(context.now(), context.clock().instant()));
            }
        }
    }
}
