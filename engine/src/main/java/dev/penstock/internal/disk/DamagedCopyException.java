package dev.penstock.internal.disk;

import java.io.IOException;

/** What a peer has sent is not the part. */
public final class DamagedCopyException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedCopyException() {
        super("The copy of the part does not have its size and checksum");
    }
}
