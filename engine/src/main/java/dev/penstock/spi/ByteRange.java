package dev.penstock.spi;

import static com.google.common.base.Preconditions.checkArgument;

/** Some neighbouring bytes of a file. The end is not included. */
public record ByteRange(long start, long end) {
    public ByteRange {
        checkArgument(0 <= start && start <= end, "There is no range of bytes from %s to %s", start, end);
    }

    public static ByteRange whole(long sizeBytes) {
        return new ByteRange(0, sizeBytes);
    }

    public long length() {
        return end - start;
    }

    public boolean overlaps(ByteRange other) {
        return start < other.end && other.start < end;
    }
}
