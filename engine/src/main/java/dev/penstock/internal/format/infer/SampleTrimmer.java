package dev.penstock.internal.format.infer;

import dev.penstock.internal.format.delimited.UntypedLineSplitter.Cell;
import java.util.List;

/**
 * Trims a sampled CSV or TSV table that has a header: drops title lines above the header, and empty columns after its
 * last name.
 */
final class SampleTrimmer {
    private SampleTrimmer() {}

    /** Lines with no such header come back as they are. */
    static List<List<Cell>> of(List<List<Cell>> lines) {
        int width = lines.stream()
                .mapToInt(SampleTrimmer::widthWithoutEmptyEnd)
                .max()
                .orElse(0);
        int header = 0;
        while (header < lines.size() && isTitle(lines.get(header), width)) {
            header++;
        }
        if (header + 1 >= lines.size() || wordCount(lines.get(header)) < width) {
            return lines;
        }
        return lines.subList(header, lines.size()).stream()
                .map(line -> line.subList(0, Math.min(width, line.size())))
                .toList();
    }

    private static boolean isTitle(List<Cell> line, int width) {
        long filled = line.stream().filter(cell -> !cell.isEmpty()).count();
        return line.size() < width || (2 * filled <= width && wordCount(line) == filled);
    }

    private static long wordCount(List<Cell> line) {
        return line.stream()
                .filter(cell -> !cell.isEmpty()
                        && InferredScalar.ofLiteral(cell.text().orElseThrow()).isEmpty())
                .count();
    }

    private static int widthWithoutEmptyEnd(List<Cell> line) {
        int width = line.size();
        while (width > 0 && line.get(width - 1).isEmpty()) {
            width--;
        }
        return width;
    }
}
