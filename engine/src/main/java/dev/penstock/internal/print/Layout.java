package dev.penstock.internal.print;

/** How to print a statement: on one line or on several, how far indented, and whether secrets are hidden. */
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
