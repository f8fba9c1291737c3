package dev.penstock.internal.format.input;

/** The most that a format may need at hand for one step, with the words for refusing more. */
public record StepLimit(String unit, int mebibytes, String advice) {
    public static final StepLimit ROW =
            new StepLimit("row", 64, "Check the format, and that every quote and bracket is closed");

    public int bytes() {
        return mebibytes << 20;
    }
}
