package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.INFINITE_LOOP;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * The views and dictionaries that a query is being read through.
 *
 * @param count how many have been opened below the outermost, which views that share views would multiply
 */
record ViewNesting(List<TableName> path, AtomicInteger count) {
    static final ViewNesting NONE = new ViewNesting(List.of(), new AtomicInteger());

    private static final int MAXIMUM_DEPTH = 32;
    private static final int MAXIMUM_COUNT = 1000;

    ViewNesting entering(TableName name) {
        if (path.contains(name)) {
            throw new PenstockException(INFINITE_LOOP, name + " is defined by itself");
        }
        AtomicInteger opened = path.isEmpty() ? new AtomicInteger() : count;
        if (path.size() >= MAXIMUM_DEPTH || opened.incrementAndGet() > MAXIMUM_COUNT) {
            throw new PenstockException(
                    TOO_DEEP_RECURSION,
                    "A view may read through at most %d others, %d deep".formatted(MAXIMUM_COUNT, MAXIMUM_DEPTH));
        }
        return new ViewNesting(Stream.concat(path.stream(), Stream.of(name)).toList(), opened);
    }
}
