package dev.penstock.internal.format.output;

/** How many cells of a terminal text takes. */
final class TextWidth {
    private static final int TAB_STOP = 8;

    /** The first and last code points of the ranges that are drawn two cells wide: East Asian scripts, and emoji. */
    private static final int[] WIDE = {
        0x1100, 0x115F, 0x2E80, 0xA4CF, 0xAC00, 0xD7A3, 0xF900, 0xFAFF, 0xFE30, 0xFE6F, 0xFF00, 0xFF60, 0xFFE0, 0xFFE6,
        0x1F300, 0x1FAFF, 0x20000, 0x3FFFD
    };

    private TextWidth() {}

    static int of(String line) {
        return line.codePoints().map(TextWidth::of).sum();
    }

    private static int of(int point) {
        int kind = Character.getType(point);
        if (kind == Character.CONTROL
                || kind == Character.FORMAT
                || kind == Character.NON_SPACING_MARK
                || kind == Character.ENCLOSING_MARK) {
            return 0;
        }
        for (int i = 0; i < WIDE.length && point >= WIDE[i]; i += 2) {
            if (point <= WIDE[i + 1]) {
                return 2;
            }
        }
        return 1;
    }

    /** The line with spaces for its tabs, whose width would depend on where the line is drawn. */
    static String withoutTabs(String line) {
        StringBuilder spaced = new StringBuilder();
        int width = 0;
        for (int point : line.codePoints().toArray()) {
            int cells = point == '\t' ? TAB_STOP - width % TAB_STOP : of(point);
            spaced.append(point == '\t' ? " ".repeat(cells) : Character.toString(point));
            width += cells;
        }
        return spaced.toString();
    }
}
