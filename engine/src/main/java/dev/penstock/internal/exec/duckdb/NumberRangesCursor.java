package dev.penstock.internal.exec.duckdb;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs projections over {@code numbers()} on several threads, where DuckDB would use one. It cuts the numbers into ranges
 * of about a block each, has workers compute the first block of the coming ranges, and gives all blocks in their order.
 */
public final class NumberRangesCursor implements ResultCursor {
    /** A range that has been begun. Its cursor has more only if the rows were too large for one block. */
    private record Begun(ResultCursor rest, Optional<Block> first) {}

    private final Plan plan;
    private final Relation.Numbers numbers;
    private final PlanExecutor executor;
    private final Supplier<Workers> workers;
    private final Deque<Workers.Task<Begun>> ahead = new ArrayDeque<>();
    private @Nullable ResultCursor current;
    private long begunRows;

    private NumberRangesCursor(Plan plan, Relation.Numbers numbers, PlanExecutor executor, Supplier<Workers> workers) {
        this.plan = plan;
        this.numbers = numbers;
        this.executor = executor;
        this.workers = workers;
    }

    /** Any other plan is opened as usual. Each range is a statement, so this is only for a reader of large blocks. */
    public static ResultCursor open(Plan plan, PlanExecutor executor, Supplier<Workers> workers) {
        return RowWisePlans.belowProjections(plan) instanceof Relation.Numbers numbers && numbers.count() > 1
                ? new NumberRangesCursor(plan, numbers, executor, workers)
                : executor.open(plan);
    }

    @Override
    public Optional<Block> next(long maximumRows, long maximumBytes) {
        if (current != null) {
            Optional<Block> block = current.next(maximumRows, maximumBytes);
            if (block.isPresent()) {
                return block;
            }
            closeCurrent();
        }
        Plan own = null;
        if (ahead.isEmpty()) {
            if (begunRows == numbers.count()) {
                return Optional.empty();
            }
            own = nextRange(maximumRows);
            begunRows += rangeRows(maximumRows);
        }
        startAhead(own == null ? 0 : 1, maximumRows, maximumBytes);
        Begun begun = own == null ? ahead.remove().join() : begin(own, maximumRows, maximumBytes);
        current = begun.rest();
        return begun.first();
    }

    private void startAhead(int ownRanges, long maximumRows, long maximumBytes) {
        Workers available = workers.get();
        while (begunRows < numbers.count() && ownRanges + ahead.size() < available.parallelism()) {
            Plan range = nextRange(maximumRows);
            Optional<Workers.Task<Begun>> task =
                    available.tryStart(maximumBytes, () -> begin(range, maximumRows, maximumBytes));
            if (task.isEmpty()) {
                return;
            }
            ahead.add(task.get());
            begunRows += rangeRows(maximumRows);
        }
    }

    /** The ranges are of equal length, so that they take equally long. */
    private long rangeRows(long maximumRows) {
        long left = numbers.count() - begunRows;
        return LongMath.divide(left, LongMath.divide(left, maximumRows, RoundingMode.CEILING), RoundingMode.CEILING);
    }

    /** The numbers are given as a block, so that what kernels can compute does not pass through DuckDB. */
    private Plan nextRange(long maximumRows) {
        long first = numbers.first() + begunRows;
        int rowCount = Math.toIntExact(rangeRows(maximumRows));
        Relation range = new Relation.BlockScan(
                new Block(List.of(LongColumn.of(rowCount, row -> first + row)), rowCount), List.of(numbers.variable()));
        return plan.rewrite(node -> node instanceof Relation.Numbers ? range : node);
    }

    private Begun begin(Plan range, long maximumRows, long maximumBytes) {
        ResultCursor cursor = executor.openWithoutCopying(range, maximumBytes);
        try {
            return new Begun(cursor, cursor.next(maximumRows, maximumBytes));
        } catch (RuntimeException | Error e) {
            cursor.close();
            throw e;
        }
    }

    private void closeCurrent() {
        ResultCursor cursor = current;
        current = null;
        if (cursor != null) {
            cursor.close();
        }
    }

    @Override
    public void close() {
        while (!ahead.isEmpty()) {
            ahead.removeLast().cancel().ifPresent(begun -> begun.rest().close());
        }
        closeCurrent();
    }
}
