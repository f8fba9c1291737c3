package dev.penstock.server.importer;

import com.google.common.base.Ascii;
import dev.penstock.server.client.StatusLine;
import java.io.OutputStream;
import org.apache.commons.io.output.ProxyOutputStream;

/** The progress bar. It goes by the uncompressed sizes that ClickHouse gives for its partitions. */
final class ImportProgress {
    private static final int BAR_WIDTH = 20;
    private static final int LONGEST_NAME = 30;
    private static final long REDRAW_BYTES = 1 << 20;

    private final StatusLine line;
    private final long totalBytes;
    private long doneBytes;

    ImportProgress(StatusLine line, long totalBytes) {
        this.line = line;
        this.totalBytes = totalBytes;
    }

    /** Moves the bar while the rows of a partition pass through the stream. */
    OutputStream watching(QualifiedName table, SourcePartition partition, OutputStream rows) {
        return new ProxyOutputStream(rows) {
            private long sentBytes;

            @Override
            protected void afterWrite(int count) {
                sentBytes += count;
                if (sentBytes % REDRAW_BYTES < count) {
                    show(table, doneBytes + Math.min(sentBytes, partition.sizeBytes()));
                }
            }
        };
    }

    void finish(QualifiedName table, SourcePartition partition) {
        doneBytes += partition.sizeBytes();
        show(table, doneBytes);
    }

    /** Short enough for 80 columns, since a line that wraps cannot be drawn over. */
    private void show(QualifiedName table, long bytes) {
        double share = totalBytes == 0 ? 1 : (double) bytes / totalBytes;
        int filled = (int) (share * BAR_WIDTH);
        line.show("[%s%s] %3d%% of %d MiB  %s"
                .formatted(
                        "#".repeat(filled),
                        ".".repeat(BAR_WIDTH - filled),
                        (int) (share * 100),
                        totalBytes >> 20,
                        Ascii.truncate(table.toString(), LONGEST_NAME, "...")));
    }
}
