package dev.penstock.internal.format.input;

/** The most input that a decoder may buffer for one row or block, with the name of that unit for error messages. */
public record StepLimit(String unit, int mebibytes, String advice) {
    public static final StepLimit ROW =
            new StepLimit("row", 64, "Check the format, and that every quote and bracket is closed");

    public int bytes() {
        return mebibytes << 20;
    }
}
