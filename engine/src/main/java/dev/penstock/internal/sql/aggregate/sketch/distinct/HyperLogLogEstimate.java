package dev.penstock.internal.sql.aggregate.sketch.distinct;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.penstock.internal.base.column.LittleEndianWords;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Turns HyperLogLog's registers into a count, with the corrections that ClickHouse makes for small counts. */
final class HyperLogLogEstimate {
    /** Only this many registers, the default of {@code uniqCombined}, have a curve of corrections. */
    private static final int CORRECTED_REGISTERS = 1 << 17;
    /** With that many registers, counting the empty ones is more exact below this count. */
    private static final int LINEAR_COUNTING_LIMIT = 177_700;

    private static final NavigableMap<Double, Double> CORRECTED = curve();

    private HyperLogLogEstimate() {}

    static long of(byte[] registers) {
        int[] rankCounts = new int[Long.SIZE];
        // Most registers may be empty, and counting those one by one would make each step wait for the last.
        rankCounts[0] = registers.length;
        for (int at = 0; at < registers.length; at += Long.BYTES) {
            for (long ranks = LittleEndianWords.get(registers, at); ranks != 0; ) {
                int shift = Long.numberOfTrailingZeros(ranks) & -Byte.SIZE;
                rankCounts[(int) (ranks >>> shift) & 0xFF]++;
                ranks &= ~(0xFFL << shift);
            }
        }
        rankCounts[0] -= Arrays.stream(rankCounts, 1, rankCounts.length).sum();
        double sum = 0;
        for (int rank = rankCounts.length - 1; rank >= 0; rank--) {
            sum = sum / 2 + rankCounts[rank];
        }
        double count = registers.length;
        double raw = 0.7213 / (1 + 1.079 / count) * count * count / sum;
        double linear = count * (Math.log(count) - Math.log(rankCounts[0]));
        if (registers.length != CORRECTED_REGISTERS) {
            return Math.round(raw <= 2.5 * count && rankCounts[0] > 0 ? linear : raw);
        }
        return Math.round(linear < LINEAR_COUNTING_LIMIT ? linear : raw <= 5 * count ? corrected(raw) : raw);
    }

    private static double corrected(double raw) {
        Map.Entry<Double, Double> below = CORRECTED.floorEntry(raw);
        Map.Entry<Double, Double> above = CORRECTED.higherEntry(raw);
        if (below == null || above == null) {
            return raw;
        }
        double share = (raw - below.getKey()) / (above.getKey() - below.getKey());
        return below.getValue() + share * (above.getValue() - below.getValue());
    }

    private static NavigableMap<Double, Double> curve() {
        NavigableMap<Double, Double> points = new TreeMap<>();
        try {
            for (String line :
                    Resources.readLines(Resources.getResource(HyperLogLogEstimate.class, "corrections.tsv"), UTF_8)) {
                if (!line.startsWith("#")) {
                    String[] cells = line.split("\t", -1);
                    points.put(Double.valueOf(cells[0]), Double.valueOf(cells[1]));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return points;
    }
}
