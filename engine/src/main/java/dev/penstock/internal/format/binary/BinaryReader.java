package dev.penstock.internal.format.binary;

/** Reads something from binary data, into the {@link ColumnSlot}s that it was made for. */
public interface BinaryReader {
    void read(BinaryInput input);
}
