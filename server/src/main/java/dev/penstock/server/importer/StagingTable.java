package dev.penstock.server.importer;

import static java.util.stream.Collectors.joining;

import dev.penstock.server.importer.ImportSqlEndpoint.StoredColumn;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.apache.commons.io.IOUtils;

/**
 * A temporary table that takes one partition at a time. It has the keys and the stored columns of the real table, but no
 * views, defaults or TTL, and merges do not collapse its rows. So it holds exactly what ClickHouse has sent.
 */
record StagingTable(PenstockTarget target, List<StoredColumn> columns) {
    static final String NAME = "penstock_import_staging";

    static StagingTable create(PenstockTarget target, PenstockTarget.TargetTable model) throws IOException {
        List<StoredColumn> columns = target.storedColumns(model.name());
        String engine = !model.engine().endsWith("MergeTree")
                ? model.engineClause()
                : "MergeTree %s ORDER BY tuple(%s) SETTINGS allow_nullable_key = 1"
                        .formatted(
                                model.partitionKey().isEmpty()
                                        ? ""
                                        : "PARTITION BY tuple(" + model.partitionKey() + ")",
                                model.sortingKey());
        target.run("DROP TEMPORARY TABLE IF EXISTS " + NAME);
        target.run("CREATE TEMPORARY TABLE %s (%s) ENGINE = %s"
                .formatted(
                        NAME,
                        columns.stream()
                                .map(column -> SqlQuoting.backquoted(column.name()) + " " + column.type())
                                .collect(joining(", ")),
                        engine));
        return new StagingTable(target, columns);
    }

    /** Replaces its rows with ClickHouse's. They are streamed, and never lie on this machine's disk. */
    void load(ClickHouseSource source, String rows, UnaryOperator<OutputStream> watcher) throws IOException {
        target.run("TRUNCATE TABLE " + NAME);
        String format = " FORMAT RowBinaryWithNamesAndTypes";
        Pipe pipe = Pipe.open();
        FutureTask<Void> reading =
                new FutureTask<>(() -> {
                    source.stream(
                            "SELECT " + ImportSqlEndpoint.names(columns) + " FROM " + rows + format,
                            watcher.apply(Channels.newOutputStream(pipe.sink())));
                    return null;
                }) {
                    /** The rows end only once the outcome is known, so a failure of ClickHouse shows before any that it causes. */
                    @Override
                    protected void done() {
                        IOUtils.closeQuietly(pipe.sink());
                    }
                };
        new Thread(reading, "import").start();
        try (InputStream data = Channels.newInputStream(pipe.source())) {
            try {
                target.insert("INSERT INTO " + NAME + format, data);
            } catch (IOException e) {
                if (reading.isDone()) {
                    await(reading);
                }
                throw e;
            }
            await(reading);
        } finally {
            reading.cancel(true);
        }
    }

    private static void await(Future<Void> reading) throws IOException {
        try {
            reading.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for ClickHouse");
        }
    }

    List<String> partitionIds() throws IOException {
        return target.values("SELECT DISTINCT _partition_id FROM " + NAME);
    }
}
