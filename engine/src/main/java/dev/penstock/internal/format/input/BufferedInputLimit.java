package dev.penstock.internal.format.input;

/** The most input that a decoder may buffer for one row or block, with the name of that unit for error messages. */
public record BufferedInputLimit(String unit, int mebibytes, String advice) {
    public static final BufferedInputLimit ROW =
            new BufferedInputLimit("row", 64, "Check the format, and that every quote and bracket is closed");

    public int bytes() {
        return mebibytes << 20;
    }
}
