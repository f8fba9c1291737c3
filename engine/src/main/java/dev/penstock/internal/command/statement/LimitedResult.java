package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.TOO_MANY_ROWS_OR_BYTES;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.sql.plan.Plan;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The rows of a query, held to {@code max_result_rows} and {@code max_result_bytes}, and ended by a timeout that is no error. */
final class LimitedResult implements ResultCursor {
    private final Optional<ResultCursor> source;
    private final List<Field> fields;
    private final Settings settings;
    private long rows;
    private long bytes;

    /** The number of rows after which the result is cut off. */
    private long end = Long.MAX_VALUE;

    LimitedResult(Plan plan, PlanExecutor executor, Settings settings) {
        this.source = untilTimeout(settings, () -> Optional.of(executor.open(plan)));
        this.fields = plan.fields();
        this.settings = settings;
    }

    /** Gives nothing in place of a timeout, if {@code timeout_overflow_mode} asks for what there is so far. */
    static <T> Optional<T> untilTimeout(Settings settings, Supplier<Optional<T>> work) {
        try {
            return work.get();
        } catch (PenstockException e) {
            if (e.errorCode() != TIMEOUT_EXCEEDED
                    || settings.get(LimitSettings.TIMEOUT_OVERFLOW).equals(LimitSettings.THROW)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public Optional<Block> next(long maximumRows, long maximumBytes) {
        return rows >= end
                ? Optional.empty()
                : untilTimeout(settings, () -> source.flatMap(open -> open.next(maximumRows, maximumBytes)))
                        .map(this::admit)
                        .filter(block -> block.rowCount() > 0);
    }

    private Block admit(Block block) {
        long mostRows = settings.get(LimitSettings.RESULT_ROWS);
        long mostBytes = settings.get(LimitSettings.RESULT_BYTES);
        long before = rows;
        rows += block.rowCount();
        if (mostRows > 0 && rows > mostRows) {
            overflow(LimitSettings.RESULT_ROWS, mostRows);
        }
        if (mostBytes > 0) {
            long size = sizeBytes(block);
            long left = mostBytes - bytes;
            bytes += size;
            if (left >= 0 && size > left) {
                overflow(
                        LimitSettings.RESULT_BYTES, before + (long) Math.ceil((double) left / size * block.rowCount()));
            }
        }
        return rows <= end
                ? block
                : block.take(IntStream.range(0, (int) (end - before)).toArray());
    }

    private void overflow(Setting<Long> limit, long fittingRows) {
        if (settings.get(LimitSettings.RESULT_OVERFLOW).equals(LimitSettings.THROW)) {
            throw new PenstockException(
                    TOO_MANY_ROWS_OR_BYTES,
                    LimitSettings.exceeded("result", limit, LimitSettings.RESULT_OVERFLOW, settings));
        }
        end = Math.min(end, LimitSettings.inWholeBlocks(fittingRows, settings));
    }

    /** A column of small integers takes eight bytes for each here, but counts with the width that it has in ClickHouse. */
    private long sizeBytes(Block block) {
        return IntStream.range(0, fields.size())
                .mapToLong(i -> {
                    Type type = fields.get(i).type().bare();
                    return type.isInteger() || type.isDate() || type.kind() == TypeKind.DATE_TIME
                            ? (long) FixedWidthValues.width(type) * block.rowCount()
                            : block.column(i).sizeBytes();
                })
                .sum();
    }

    @Override
    public void close() {
        source.ifPresent(ResultCursor::close);
    }
}
