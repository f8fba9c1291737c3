package dev.penstock.internal.parts.disk;

import java.io.IOException;

/** The file that a peer has sent does not have the part's size and checksum. */
public final class DamagedCopyException extends IOException {
    private static final long serialVersionUID = 1;

    public DamagedCopyException() {
        super("The copy of the part does not have its size and checksum");
    }
}
