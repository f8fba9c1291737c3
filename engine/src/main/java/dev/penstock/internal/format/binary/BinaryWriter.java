package dev.penstock.internal.format.binary;

import java.util.List;

/** Writes a row of the {@link ColumnSlot}s that it was made for. */
public interface BinaryWriter {
    /** How a format writes the length of a string or an array. */
    interface Length {
        void write(BinaryOutput output, int length);
    }

    void write(int row, BinaryOutput output);

    /** An array as its length, and then its elements. */
    static BinaryWriter counted(ColumnSlot array, Length length, BinaryWriter element) {
        return (row, output) -> {
            int start = array.array().start(row);
            int end = array.array().end(row);
            length.write(output, end - start);
            for (int at = start; at < end; at++) {
                element.write(at, output);
            }
        };
    }

    static BinaryWriter inOrder(List<BinaryWriter> writers) {
        BinaryWriter[] all = writers.toArray(BinaryWriter[]::new);
        return (row, output) -> {
            for (BinaryWriter writer : all) {
                writer.write(row, output);
            }
        };
    }
}
