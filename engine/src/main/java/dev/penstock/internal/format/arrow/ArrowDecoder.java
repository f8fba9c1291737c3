package dev.penstock.internal.format.arrow;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.input.BufferedInputLimit;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.UncheckedFilterInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rows of record batches, one batch in memory at a time. It reads only streams, never Kafka's messages. */
public final class ArrowDecoder extends BinaryDecoder {
    /** Turns a stream into batches. */
    public interface Opener {
        ArrowReader open(InputStream input, BufferAllocator allocator) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(ArrowDecoder.class);
    private static final long BATCH_MEBIBYTES = 1024;

    private final String format;
    private final Setting<Boolean> allowsMissing;
    private final Opener opener;
    private final ClosingAllocator allocator = new ClosingAllocator(BATCH_MEBIBYTES << 20);
    private InputStream source = InputStream.nullInputStream();
    private @Nullable ArrowReader batches;
    private BinaryReader row = unused -> {};
    private int nextRow;
    private int batchRows;
    private boolean ended;

    public ArrowDecoder(
            List<InputField> fields, Settings settings, String format, Setting<Boolean> allowsMissing, Opener opener) {
        super(fields, settings, BufferedInputLimit.ROW, true);
        rowSlots.slots().forEach(ColumnSlot::refuseDynamic);
        this.format = format;
        this.allowsMissing = allowsMissing;
        this.opener = opener;
    }

    /** Arrow and ArrowStream. */
    public static ArrowDecoder of(List<InputField> fields, Settings settings) {
        return new ArrowDecoder(
                fields,
                settings,
                "Arrow",
                FormatSettings.ARROW_ALLOW_MISSING_COLUMNS,
                (input, allocator) -> new ArrowStreamReader(
                        new ArrowMessageReader(input, allocator), allocator, CommonsCompressionFactory.INSTANCE));
    }

    /** The batches read the stream themselves, so the steps get none of it. */
    @Override
    public boolean decodeStream(InputStream stream, int maximumRows, long maximumBytes) throws IOException {
        // The stream's own failures are unchecked, so that they are not taken for damage.
        source = UncheckedFilterInputStream.builder()
                .setInputStream(CloseShieldInputStream.wrap(stream))
                .get();
        try {
            return super.decodeStream(InputStream.nullInputStream(), maximumRows, maximumBytes);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    protected boolean isStepDue() {
        return !ended;
    }

    @Override
    protected void step(BinaryInput data) {
        try {
            if (nextRow < batchRows) {
                readRow(row, data);
                nextRow++;
            } else {
                loadBatch();
            }
        } catch (PenstockException | UncheckedIOException e) {
            throw e;
        } catch (OutOfMemoryException e) {
            throw new DataException(
                    LIMIT_EXCEEDED,
                    "A record batch takes more than the limit of %d MiB, or is damaged. Write smaller ones"
                            .formatted(BATCH_MEBIBYTES));
        } catch (IOException | RuntimeException e) {
            // Arrow's library meets damage with whichever exception comes to hand.
            LOG.debug("The data cannot be read", e);
            throw new DataException(
                    INCORRECT_DATA,
                    "Cannot read the " + format + " data, which may be damaged or cut short: "
                            + Objects.requireNonNullElse(e.getMessage(), "it lacks a part"));
        }
    }

    private void loadBatch() throws IOException {
        if (batches == null) {
            PushbackInputStream input = new PushbackInputStream(source);
            int first = input.read();
            if (first < 0) {
                ended = true;
                return;
            }
            input.unread(first);
            batches = opener.open(input, allocator);
        }
        allocator.forgetFreed();
        ended = !batches.loadNextBatch();
        if (!ended) {
            IntConsumer reader = new ArrowBatchReaders(rows, rowSlots, allowsMissing, batches)
                    .row(batches.getVectorSchemaRoot().getFieldVectors());
            row = unused -> reader.accept(nextRow);
            nextRow = 0;
            batchRows = batches.getVectorSchemaRoot().getRowCount();
        }
    }

    @Override
    public void close() {
        try (allocator) {
            if (batches != null) {
                batches.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
