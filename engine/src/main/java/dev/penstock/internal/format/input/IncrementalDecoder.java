package dev.penstock.internal.format.input;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.format.text.TextCursor;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * The base class of decoders, which runs a format over whole messages and over streams. The format reads one step,
 * usually a row, at a time from the cursor. A step that reaches the end of a stream's buffer is undone and run again
 * with more data, so it must change the format's own state only after its last read.
 */
public abstract class IncrementalDecoder implements Decoder {
    /** Asking the columns for their size costs more than a small row does. */
    private static final int BYTES_BETWEEN_SIZE_CHECKS = 1024;

    /** An error takes far more memory than the bad row may. */
    private static final int KEPT_ERRORS = 100;

    protected final TextCursor input = new TextCursor();
    protected final RowBuffer rows;
    protected final Settings settings;

    /** Whether the input is one whole message, and not a stream. */
    protected boolean message;

    private final DecodedSizeLimit sizeLimit;
    private final long rowWidth;
    private final long allowedErrors;
    private final double allowedErrorRatio;
    private final StreamBuffer buffer;
    private boolean streaming;
    private long streamRows;
    private long streamErrors;

    protected IncrementalDecoder(DecoderContext context) {
        this(context.fields(), context.settings(), BufferedInputLimit.ROW);
    }

    protected IncrementalDecoder(List<InputField> fields, Settings settings, BufferedInputLimit limit) {
        this.settings = settings;
        buffer = new StreamBuffer(limit);
        rows = new RowBuffer(fields, settings);
        sizeLimit = rows.sizeLimit();
        rowWidth = fields.stream()
                .mapToLong(field -> DecodedSizeLimit.width(field.type()))
                .sum();
        allowedErrors = settings.get(FormatSettings.ALLOW_ERRORS_NUMBER);
        allowedErrorRatio = settings.get(FormatSettings.ALLOW_ERRORS_RATIO);
    }

    /** Starts on a new message or stream. The cursor holds its first bytes. */
    protected void begin() {
        readByteOrderMark();
    }

    /** Reads one row, or something else such as a header, and says whether the input may hold more. */
    protected abstract boolean step();

    /** Whether another step is needed even if the input has ended. */
    protected boolean isStepDue() {
        return false;
    }

    /**
     * Moves from the error in a bad row to where the next may start. Returns false if the format cannot go on.
     *
     * @param stepFrom where the step that failed began
     */
    protected boolean skipBadRow(int stepFrom) {
        return false;
    }

    /** Forgets what was begun of a row. */
    protected final void discardRow() {
        rows.truncate(rows.count());
    }

    /** Moves past a byte order mark. After that of UTF-16, the cursor is on the text converted to UTF-8. */
    protected final void readByteOrderMark() {
        int at = input.position();
        if (input.peek() == 0xEF && input.peekAt(at + 1) == 0xBB && input.peekAt(at + 2) == 0xBF) {
            input.moveTo(at + 3);
        } else if (Utf16.isMarked(input.bytes(), at, input.end())) {
            if (input.isComplete()) {
                byte[] converted = Utf16.toUtf8(input.bytes(), at, input.end());
                input.reset(converted, 0, converted.length, true);
            } else {
                buffer.convertFromUtf16(input);
            }
        }
    }

    @Override
    public List<DataException> decodeMessageSkipping(byte[] bytes, int from, int to, long maximumBadRows) {
        List<DataException> errors = List.of();
        long badRows = 0;
        int rowsBefore = rows.count();
        input.reset(bytes, from, to, true);
        sizeLimit.reset(true);
        try {
            message = true;
            begin();
            boolean more = from < to || isStepDue();
            while (more) {
                sizeLimit.charge(rowWidth);
                int stepFrom = input.position();
                int goodRows = rows.count();
                try {
                    more = step();
                } catch (DataException e) {
                    if (++badRows > maximumBadRows || sizeLimit.isExceeded() || !skipBadRow(stepFrom)) {
                        throw e;
                    }
                    rows.truncate(goodRows);
                    errors = errors.isEmpty() ? new ArrayList<>() : errors;
                    if (badRows <= KEPT_ERRORS) {
                        errors.add(e);
                    }
                }
            }
            return errors;
        } catch (RuntimeException e) {
            rows.truncate(rowsBefore);
            if (sizeLimit.isExceeded()) {
                rows.shrink();
            }
            throw e;
        }
    }

    @Override
    public boolean decodeStream(InputStream stream, int maximumRows, long maximumBytes) throws IOException {
        if (!streaming) {
            buffer.start(stream, input);
            streamRows = 0;
            streamErrors = 0;
            message = false;
            begin();
        }
        streaming = false;
        long unchecked = 0;
        try {
            while (rows.count() < maximumRows
                    && (unchecked > 0 || rows.count() == 0 || rows.sizeBytes() < maximumBytes)) {
                int from = input.position();
                int rowsBefore = rows.count();
                sizeLimit.reset(false);
                sizeLimit.charge(rowWidth);
                try {
                    if (!stepOrSkip(from, rowsBefore)) {
                        return false;
                    }
                    unchecked += input.position() - from;
                    unchecked = unchecked < BYTES_BETWEEN_SIZE_CHECKS && !sizeLimit.wasMeasured() ? unchecked : 0;
                } catch (TextCursor.NeedsMoreInput e) {
                    rows.truncate(rowsBefore);
                    buffer.refill(stream, input, from);
                }
            }
        } catch (DataException e) {
            throw e.within("Row " + (streamRows + 1));
        }
        streaming = true;
        return true;
    }

    private boolean stepOrSkip(int from, int rowsBefore) {
        try {
            boolean more = step();
            streamRows += rows.count() - rowsBefore;
            return more;
        } catch (DataException e) {
            rows.truncate(rowsBefore);
            long errors = streamErrors + 1;
            if ((errors > allowedErrors && errors > allowedErrorRatio * (streamRows + 1)) || !skipBadRow(from)) {
                throw streamErrors == 0 ? e : e.within("After skipping " + streamErrors + " bad rows");
            }
            streamErrors++;
            streamRows++;
            return true;
        }
    }

    @Override
    public final int rowCount() {
        return rows.count();
    }

    @Override
    public final long sizeBytes() {
        return rows.sizeBytes();
    }

    @Override
    public final boolean needsSizeCheck() {
        return sizeLimit.wasMeasured();
    }

    @Override
    public final Block takeBlock() {
        return rows.takeBlock();
    }

    @Override
    public final List<UnknownKey> takeUnknownKeys() {
        return rows.unknownKeys().take();
    }

    @Override
    public final void reuse(Block taken) {
        rows.reuse(taken);
    }
}
