package dev.penstock.internal.sql.print;

/** How to print a statement: on one line or on several, how far indented, and whether secrets are hidden. */
public record PrintStyle(boolean multiline, int depth, boolean hidesSecrets) {
    public static final PrintStyle ONE_LINE = new PrintStyle(false, 0, false);
    public static final PrintStyle LINES = new PrintStyle(true, 0, false);

    /** For text that is shown, and never parsed again. */
    public PrintStyle hidingSecrets() {
        return new PrintStyle(multiline, depth, true);
    }

    PrintStyle inner() {
        return new PrintStyle(multiline, depth + 1, hidesSecrets);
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
