package dev.penstock.internal.print;

/** Where a statement breaks its lines, or that it stays on one. */
public record Layout(boolean multiline, int depth) {
    public static final Layout ONE_LINE = new Layout(false, 0);
    public static final Layout LINES = new Layout(true, 0);

    Layout inner() {
        return new Layout(multiline, depth + 1);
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
