package dev.penstock.internal.sql.function.search;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.function.string.TextUnit;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.Arrays;

/** One of the four ways to search for a string in a string, with the kernels of its functions. */
record SearchMode(TextUnit unit, boolean ignoresCase) {
    /** Gives the result of a row from where each of its needles is found. */
    interface PositionsToLong {
        long apply(LongColumn positions, int from, int to);
    }

    String name(String stem) {
        return stem + (ignoresCase ? "CaseInsensitive" : "") + unit.suffix();
    }

    Column position(KernelInput input) {
        BytesColumn haystacks = fold(input.strings(0));
        BytesColumn needles = fold(input.strings(1));
        return LongColumn.of(input.rowCount(), row -> position(haystacks, row, needles, row, start(input, row)));
    }

    /** The position of each of a row's needles. */
    ArrayColumn positions(KernelInput input) {
        BytesColumn haystacks = fold(input.strings(0));
        ArrayColumn lists = input.arrays(1);
        BytesColumn needles = fold((BytesColumn) lists.elements());
        long[] positions = new long[needles.size()];
        for (int row = 0; row < input.rowCount(); row++) {
            for (int needle = lists.start(row); needle < lists.end(row); needle++) {
                positions[needle] = haystacks.length(row) == 0 ? 0 : position(haystacks, row, needles, needle, 1);
            }
        }
        return lists.withElements(new LongColumn(positions));
    }

    ColumnKernel ofPositions(PositionsToLong function) {
        return input -> {
            ArrayColumn lists = positions(input);
            return LongColumn.of(
                    lists.size(),
                    row -> function.apply((LongColumn) lists.elements(), lists.start(row), lists.end(row)));
        };
    }

    Column hasAffix(KernelInput input, boolean atStart) {
        BytesColumn haystacks = fold(input.strings(0));
        BytesColumn needles = fold(input.strings(1));
        return LongColumn.of(input.rowCount(), row -> {
            int length = needles.length(row);
            int from = atStart ? haystacks.start(row) : haystacks.end(row) - length;
            return length <= haystacks.length(row)
                            && canFind(needles, row)
                            && Arrays.equals(
                                    haystacks.data(),
                                    from,
                                    from + length,
                                    needles.data(),
                                    needles.start(row),
                                    needles.end(row))
                    ? 1
                    : 0;
        });
    }

    Column count(KernelInput input) {
        BytesColumn haystacks = fold(input.strings(0));
        BytesColumn needles = fold(input.strings(1));
        return LongColumn.of(input.rowCount(), row -> {
            long start = start(input, row);
            if (start < 0 || needles.length(row) == 0 || !canFind(needles, row)) {
                return 0;
            }
            int from = unit.skip(haystacks.data(), haystacks.start(row), haystacks.end(row), Math.max(start - 1, 0));
            return SearchFunctions.occurrences(
                    haystacks.data(), from, haystacks.end(row), needles.data(), needles.start(row), needles.end(row));
        });
    }

    Column hasSubsequence(KernelInput input) {
        BytesColumn haystacks = fold(input.strings(0));
        BytesColumn needles = fold(input.strings(1));
        return LongColumn.of(input.rowCount(), row -> {
            if (unit == TextUnit.CHARACTER && !StringTerms.isValidUtf8(needles, row)) {
                return 0;
            }
            int from = haystacks.start(row);
            for (int at = needles.start(row), end; at < needles.end(row); at = end) {
                end = unit.next(needles.data(), at, needles.end(row));
                int found = Ascii.indexOf(haystacks.data(), from, haystacks.end(row), needles.data(), at, end);
                if (found < 0) {
                    return 0;
                }
                from = found + end - at;
            }
            return 1;
        });
    }

    /** Counts from 1, and is 0 where the needle is not found. */
    private long position(BytesColumn haystacks, int row, BytesColumn needles, int needle, long start) {
        byte[] text = haystacks.data();
        int from = haystacks.start(row);
        int to = haystacks.end(row);
        long skipped = start == 0 ? 0 : start - 1;
        if (!canFind(needles, needle) || skipped < 0 || (skipped > 0 && skipped > unit.length(text, from, to))) {
            return 0;
        }
        int found = Ascii.indexOf(
                text,
                unit.skip(text, from, to, skipped),
                to,
                needles.data(),
                needles.start(needle),
                needles.end(needle));
        return found < 0 ? 0 : unit.length(text, from, found) + 1L;
    }

    private static long start(KernelInput input, int row) {
        return input.argumentCount() > 2 ? input.longs(2).getLong(row) : 1;
    }

    private BytesColumn fold(BytesColumn texts) {
        return ignoresCase ? unit.fold(texts) : texts;
    }

    /** ClickHouse cannot change the case of a needle that is not UTF-8, and finds it nowhere. */
    private boolean canFind(BytesColumn needles, int row) {
        return unit == TextUnit.BYTE || !ignoresCase || StringTerms.isValidUtf8(needles, row);
    }
}
