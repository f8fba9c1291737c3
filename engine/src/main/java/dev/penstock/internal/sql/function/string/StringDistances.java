package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_STRING_SIZE;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;

/** How alike two strings are. The functions compare bytes, or characters where their names end in UTF8. */
public final class StringDistances {
    /** The work grows with the product of two lengths. ClickHouse has the same limit. */
    private static final int LONGEST_BYTES = 1 << 16;

    private static final double WINKLER_THRESHOLD = 0.7;
    private static final int WINKLER_PREFIX = 4;

    /** The two strings of one row, in arrays that serve all rows. */
    private static final class Pair {
        private int[] left = {};
        private int[] right = {};
        private int leftLength;
        private int rightLength;
        private int[] scratch = {};

        void load(KernelInput input, int row, boolean byCharacter) {
            left = roomFor(left, input.strings(0).length(row));
            right = roomFor(right, input.strings(1).length(row));
            leftLength = split(input.strings(0), row, byCharacter, left);
            rightLength = split(input.strings(1), row, byCharacter, right);
        }

        /** Starts with so many zeros. */
        int[] scratch(int length) {
            scratch = roomFor(scratch, length);
            Arrays.fill(scratch, 0, length, 0);
            return scratch;
        }

        void requireShort() {
            if (Math.max(leftLength, rightLength) > LONGEST_BYTES) {
                throw new DataException(
                        TOO_LARGE_STRING_SIZE,
                        "Strings longer than " + LONGEST_BYTES + " are not compared by distance");
            }
        }

        private static int[] roomFor(int[] array, int length) {
            return array.length >= length ? array : new int[length];
        }

        /** A character is packed as its bytes, since only equality matters. */
        private static int split(BytesColumn strings, int row, boolean byCharacter, int[] units) {
            int count = 0;
            for (int at = strings.start(row); at < strings.end(row); at++) {
                int next = strings.data()[at] & 0xFF;
                if (byCharacter && count > 0 && (next & 0xC0) == 0x80) {
                    units[count - 1] = units[count - 1] << Byte.SIZE | next;
                } else {
                    units[count++] = next;
                }
            }
            return count;
        }
    }

    public static final List<FunctionDefinition> ROWS = List.of(
            distance(scalar("editDistance", "levenshteinDistance"), false, StringDistances::edits),
            distance(scalar("editDistanceUTF8", "levenshteinDistanceUTF8"), true, StringDistances::edits),
            distance(scalar("damerauLevenshteinDistance"), false, StringDistances::editsWithTranspositions),
            distance(scalar("byteHammingDistance", "mismatches"), false, StringDistances::mismatches),
            similarity("jaroSimilarity", false, StringDistances::jaro),
            similarity("jaroWinklerSimilarity", false, StringDistances::jaroWinkler),
            similarity("stringJaccardIndex", false, StringDistances::jaccard),
            similarity("stringJaccardIndexUTF8", true, StringDistances::jaccard));

    private StringDistances() {}

    private static FunctionDefinition distance(
            FunctionDefinition.Builder names, boolean byCharacter, ToIntFunction<Pair> measure) {
        return names.takes(TEXT, TEXT).kernel(UINT64, input -> {
            Pair pair = new Pair();
            return LongColumn.of(input.rowCount(), row -> {
                pair.load(input, row, byCharacter);
                return measure.applyAsInt(pair);
            });
        });
    }

    private static FunctionDefinition similarity(String name, boolean byCharacter, ToDoubleFunction<Pair> measure) {
        return scalar(name).takes(TEXT, TEXT).kernel(FLOAT64, input -> {
            Pair pair = new Pair();
            return DoubleColumn.of(input.rowCount(), row -> {
                pair.load(input, row, byCharacter);
                return measure.applyAsDouble(pair);
            });
        });
    }

    private static int mismatches(Pair pair) {
        int count = Math.abs(pair.leftLength - pair.rightLength);
        for (int i = 0; i < Math.min(pair.leftLength, pair.rightLength); i++) {
            count += pair.left[i] == pair.right[i] ? 0 : 1;
        }
        return count;
    }

    private static int edits(Pair pair) {
        pair.requireShort();
        int[] costs = pair.scratch(pair.rightLength + 1);
        for (int j = 0; j <= pair.rightLength; j++) {
            costs[j] = j;
        }
        for (int i = 0; i < pair.leftLength; i++) {
            int diagonal = costs[0]++;
            for (int j = 0; j < pair.rightLength; j++) {
                int replaced = diagonal + (pair.left[i] == pair.right[j] ? 0 : 1);
                diagonal = costs[j + 1];
                costs[j + 1] = Math.min(replaced, Math.min(costs[j], diagonal) + 1);
            }
        }
        return costs[pair.rightLength];
    }

    /** Only neighbours are swapped, and no byte is edited twice. */
    private static int editsWithTranspositions(Pair pair) {
        pair.requireShort();
        int width = pair.rightLength + 1;
        int[] costs = pair.scratch(3 * width);
        for (int i = 0; i <= pair.leftLength; i++) {
            int line = i % 3 * width;
            int above = (i + 2) % 3 * width;
            int twoAbove = (i + 1) % 3 * width;
            for (int j = 0; j < width; j++) {
                int cost = i + j;
                if (i > 0 && j > 0) {
                    int change = pair.left[i - 1] == pair.right[j - 1] ? 0 : 1;
                    cost = Math.min(costs[above + j - 1] + change, Math.min(costs[above + j], costs[line + j - 1]) + 1);
                }
                if (i > 1 && j > 1 && pair.left[i - 1] == pair.right[j - 2] && pair.left[i - 2] == pair.right[j - 1]) {
                    cost = Math.min(cost, costs[twoAbove + j - 2] + 1);
                }
                costs[line + j] = cost;
            }
        }
        return costs[pair.leftLength % 3 * width + pair.rightLength];
    }

    /** As in ClickHouse, an empty string gives the length of the other. */
    private static double jaro(Pair pair) {
        pair.requireShort();
        if (pair.leftLength == 0 || pair.rightLength == 0) {
            return pair.leftLength + pair.rightLength;
        }
        int reach = Math.max(0, Math.max(pair.leftLength, pair.rightLength) / 2 - 1);
        // A flag for each byte on the right that has a match, and then the matched bytes of the left in their order.
        int[] matched = pair.scratch(pair.rightLength + pair.leftLength);
        int matches = 0;
        for (int i = 0; i < pair.leftLength; i++) {
            for (int j = Math.max(0, i - reach); j <= Math.min(pair.rightLength - 1, i + reach); j++) {
                if (matched[j] == 0 && pair.left[i] == pair.right[j]) {
                    matched[j] = 1;
                    matched[pair.rightLength + matches++] = pair.left[i];
                    break;
                }
            }
        }
        double transpositions = 0;
        for (int j = 0, next = pair.rightLength; j < pair.rightLength; j++) {
            transpositions += matched[j] == 1 && pair.right[j] != matched[next++] ? 0.5 : 0;
        }
        double count = matches;
        return matches == 0
                ? 0
                : 1.0 / 3 * (count / pair.leftLength + count / pair.rightLength + (count - transpositions) / count);
    }

    private static double jaroWinkler(Pair pair) {
        double similarity = jaro(pair);
        int prefix = 0;
        while (prefix < Math.min(WINKLER_PREFIX, Math.min(pair.leftLength, pair.rightLength))
                && pair.left[prefix] == pair.right[prefix]) {
            prefix++;
        }
        return similarity > WINKLER_THRESHOLD ? similarity + prefix * 0.1 * (1 - similarity) : similarity;
    }

    private static double jaccard(Pair pair) {
        Arrays.sort(pair.left, 0, pair.leftLength);
        Arrays.sort(pair.right, 0, pair.rightLength);
        int shared = 0;
        int all = 0;
        for (int i = 0; i < pair.leftLength; i++) {
            if (i == 0 || pair.left[i] != pair.left[i - 1]) {
                boolean isShared = Arrays.binarySearch(pair.right, 0, pair.rightLength, pair.left[i]) >= 0;
                shared += isShared ? 1 : 0;
                all += isShared ? 0 : 1;
            }
        }
        for (int j = 0; j < pair.rightLength; j++) {
            all += j == 0 || pair.right[j] != pair.right[j - 1] ? 1 : 0;
        }
        return all == 0 ? 0 : (double) shared / all;
    }
}
