package dev.penstock.internal.sql.function.hash;

import static dev.penstock.internal.sql.plan.Kernels.sliceEnd;
import static dev.penstock.internal.sql.plan.Kernels.sliceStart;

import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.WordTokens;
import dev.penstock.internal.sql.plan.Kernels;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** The ways to cut a text into shingles, which are runs of so many bytes, characters or words. */
enum Shingles {
    BYTES,
    CHARACTERS,
    WORDS;

    private static final int SHORTEST_WORD = 4;

    /** A range of the text, with the CRC-32C of its units. */
    record Shingle(long hash, int from, int to) {}

    /** A text that is too short is one shingle, unless it should have words and has none. */
    List<Shingle> of(byte[] text, int from, int to, int size, boolean ignoresCase) {
        LongColumn units = units(text, from, to);
        if (units.size() == 0) {
            return this == WORDS ? List.of() : List.of(new Shingle(-1, from, to));
        }
        List<Shingle> shingles = new ArrayList<>();
        CRC32C checksum = new CRC32C();
        // ClickHouse leaves out the first run of characters.
        int skipped = this == CHARACTERS && units.size() >= size ? 1 : 0;
        int length = Math.min(size, units.size());
        for (int first = skipped; first + length <= units.size(); first++) {
            checksum.reset();
            for (int unit = first; unit < first + length; unit++) {
                for (int at = sliceStart(units.getLong(unit)); at < sliceEnd(units.getLong(unit)); at++) {
                    checksum.update(ignoresCase ? text[at] | 0x20 : text[at]);
                }
            }
            shingles.add(new Shingle(
                    checksum.getValue() ^ 0xFFFF_FFFFL,
                    sliceStart(units.getLong(first)),
                    sliceEnd(units.getLong(first + length - 1))));
        }
        return shingles;
    }

    /** Each is a {@link Kernels#slice}. */
    private LongColumn units(byte[] text, int from, int to) {
        LongColumn units = new LongColumn();
        for (int start = from; start < to; ) {
            int end = switch (this) {
                case BYTES -> start + 1;
                case CHARACTERS -> Math.min(to, start + characterLength(text[start]));
                case WORDS -> Math.max(start + 1, WordTokens.end(text, start, to));
            };
            if (this != WORDS || end - start >= SHORTEST_WORD) {
                units.add(Kernels.slice(start, end));
            }
            start = end;
        }
        return units;
    }

    private static int characterLength(byte first) {
        int leadingOnes = Integer.numberOfLeadingZeros(~first << 24);
        return leadingOnes >= 2 && leadingOnes <= 4 ? leadingOnes : 1;
    }
}
