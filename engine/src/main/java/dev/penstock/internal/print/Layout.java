package dev.penstock.internal.print;

/** Where a statement breaks its lines, or that it stays on one, and whether its credentials are left out. */
public record Layout(boolean multiline, int depth, boolean hidesSecrets) {
    public static final Layout ONE_LINE = new Layout(false, 0, false);
    public static final Layout LINES = new Layout(true, 0, false);

    /** For text that is shown, and never parsed again. */
    public Layout hidingSecrets() {
        return new Layout(multiline, depth, true);
    }

    Layout inner() {
        return new Layout(multiline, depth + 1, hidesSecrets);
    }

    /** What separates two clauses. */
    String gap() {
        return multiline ? "\n" + "    ".repeat(depth) : " ";
    }

    /** Parentheses on lines of their own, around text laid out by {@link #inner()}. */
    String parenthesize(String text) {
        return multiline ? "(" + inner().gap() + text + gap() + ")" : "(" + text + ")";
    }
}
