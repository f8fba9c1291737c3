package dev.penstock.internal.sql.optimize;

import static dev.penstock.spi.ErrorCode.TOO_MANY_BYTES;
import static dev.penstock.spi.ErrorCode.TOO_MANY_ROWS;

import com.google.common.math.LongMath;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.UsedVariables;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.RowsAndBytes;

/**
 * Applies {@code max_rows_to_read} and {@code max_bytes_to_read} to what pruning has left. It counts the scans of the
 * plan, and not the work of the job, so the passes that other rules run for themselves count for nothing.
 */
record LimitReads(Settings settings) implements Rule {
    private static final long ALL = Long.MAX_VALUE;

    @Override
    public Plan apply(Plan plan) {
        if (settings.get(LimitSettings.ROWS_TO_READ) == 0 && settings.get(LimitSettings.BYTES_TO_READ) == 0) {
            return plan;
        }
        return new Plan(new Budget(plan).visit(plan.relation(), ALL, false), plan.outputs());
    }

    /** What the scans of one plan may still read. */
    private final class Budget {
        private final UsedVariables used = new UsedVariables();
        private long rowsLeft = limit(LimitSettings.ROWS_TO_READ);
        private long bytesLeft = limit(LimitSettings.BYTES_TO_READ);

        private boolean mayCut = !settings.get(LimitSettings.READ_OVERFLOW).equals(LimitSettings.THROW);

        Budget(Plan plan) {
            used.add(plan.relation(), plan.variables());
        }

        private long limit(Setting<Long> setting) {
            return settings.get(setting) == 0 ? ALL : settings.get(setting);
        }

        /**
         * @param wanted the most rows that the nodes above take from this one
         * @param mayStopEarly whether a LIMIT above may end the scan, after a number of rows that only running it shows
         */
        Relation visit(Relation node, long wanted, boolean mayStopEarly) {
            if (node instanceof TableRead read) {
                RowsAndBytes size = read.report().size(used);
                double rowBytes = (double) size.bytes() / Math.max(1, size.rows());
                long rows = Math.min(wanted, size.rows());
                long allowed = Math.min(rowsLeft, rowsForBytes(rowBytes));
                return charge(
                        node,
                        rows <= allowed
                                ? rows
                                : Math.min(rows, read.report().countedRows().applyAsLong(allowed)),
                        rowBytes,
                        mayStopEarly);
            }
            if (node instanceof Numbers numbers) {
                return charge(node, Math.min(wanted, numbers.count()), Long.BYTES, mayStopEarly);
            }
            if (node instanceof Relation.StreamScan) {
                // The size of a topic's rows is not known beforehand.
                return Math.min(wanted, ALL - 1) > rowsLeft ? overflowing(node, rowsLeft, true, true, mayCut) : node;
            }
            if (node instanceof Relation.Barrier && mayCut) {
                // A part of a view's input could show what the whole hides, such as one row of a sum.
                mayCut = false;
                Relation whole = visit(node, wanted, mayStopEarly);
                mayCut = true;
                return whole;
            }
            if (node instanceof Aggregate aggregate && onlyCountsRows(aggregate)) {
                return node;
            }
            if (node instanceof Limit limit && limit.count().isPresent()) {
                long end = LongMath.saturatedAdd(
                        limit.offset(), Math.min(wanted, limit.count().getAsLong()));
                return node.mapChildren(child -> visit(child, end, true));
            }
            long passedOn = keepsRows(node) ? wanted : ALL;
            boolean stopsBelow = mayStopEarly && !(node instanceof Sort || node instanceof Aggregate);
            return node.mapChildren(child -> visit(child, passedOn, stopsBelow));
        }

        /** ClickHouse answers a plain {@code count()} without reading. */
        private boolean onlyCountsRows(Aggregate aggregate) {
            Relation input = aggregate.input();
            while (keepsRows(input)) {
                input = input.children().get(0);
            }
            return aggregate.keys().isEmpty()
                    && input instanceof TableRead read
                    && read.report().size(used).bytes() == 0;
        }

        private Relation charge(Relation scan, long rows, double rowBytes, boolean mayStopEarly) {
            long rowsForBytes = rowsForBytes(rowBytes);
            long allowed = Math.min(rowsLeft, rowsForBytes);
            if (rows <= allowed) {
                spend(rows, rowBytes);
                return scan;
            }
            Relation limited = overflowing(scan, allowed, rowsLeft <= rowsForBytes, mayStopEarly, mayCut);
            // A scan that may stop early leaves an unknown share to the others, who get the benefit of the doubt.
            spend(mayStopEarly ? 0 : allowed, rowBytes);
            return limited;
        }

        private long rowsForBytes(double rowBytes) {
            return bytesLeft == ALL || rowBytes == 0 ? ALL : (long) (bytesLeft / rowBytes);
        }

        private void spend(long rows, double rowBytes) {
            rowsLeft -= rowsLeft == ALL ? 0 : rows;
            bytesLeft -= bytesLeft == ALL ? 0 : Math.min(bytesLeft, (long) (rows * rowBytes));
        }
    }

    private static boolean keepsRows(Relation node) {
        return node instanceof Project || node instanceof Relation.Extend;
    }

    private Relation overflowing(Relation scan, long allowed, boolean byRows, boolean mayStopEarly, boolean mayCut) {
        if (mayCut) {
            return RowLimits.cut(scan, Math.max(1, allowed), settings);
        }
        ErrorCode code = byRows ? TOO_MANY_ROWS : TOO_MANY_BYTES;
        String text = LimitSettings.exceeded(
                byRows ? "rows to read" : "bytes to read",
                byRows ? LimitSettings.ROWS_TO_READ : LimitSettings.BYTES_TO_READ,
                LimitSettings.READ_OVERFLOW,
                settings);
        if (!mayStopEarly) {
            throw new PenstockException(code, text);
        }
        return RowLimits.failingAfter(scan, allowed, code, text);
    }
}
