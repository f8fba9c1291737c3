package dev.penstock.internal.exec.job;

import static dev.penstock.spi.ErrorCode.NOT_ENOUGH_SPACE;

import dev.penstock.PenstockException;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A filler file that keeps some of the data directory's disk in reserve. When the disk is full, the file is shortened
 * so that the store can still commit a DROP or a TRUNCATE, and the server can still start. New parts never get this
 * space.
 */
public final class DiskReserve {
    /** Most of it is for a start, which unpacks 70 MiB of native libraries, often on the same disk. */
    public static final long LARGEST_BYTES = 128L << 20;

    private static final Logger LOG = LoggerFactory.getLogger(DiskReserve.class);

    private final File file;
    private final LongSupplier freeBytes;
    private final long fullBytes;

    /** The reserve is released in steps of this size, so that whatever is filling the disk cannot take all of it. */
    private final int stepBytes;

    public DiskReserve(Path directory) {
        this(directory, directory.toFile().getTotalSpace(), directory.toFile()::getUsableSpace);
    }

    DiskReserve(Path directory, long diskBytes, LongSupplier freeBytes) {
        this.file = directory.resolve("reserve").toFile();
        this.freeBytes = freeBytes;
        this.fullBytes = Math.min(LARGEST_BYTES, diskBytes / 8);
        this.stepBytes = (int) (fullBytes / 64);
    }

    /** Fails if a new part would take space that belongs to the reserve, whether or not the file holds it now. */
    public void requireRoomForPart() {
        // A missing directory shows no space either, and the write that follows names that cause.
        if (freeBytes.getAsLong() + file.length() < fullBytes + 4L * stepBytes && new File(file.getParent()).exists()) {
            throw new PenstockException(
                    NOT_ENOUGH_SPACE,
                    "The disk of %s is full, but for a reserve of %s MiB. Free some space: DROP, TRUNCATE and DROP PARTITION still work"
                            .formatted(file.getParent(), fullBytes >> 20));
        }
    }

    /** Grows the file by a sixteenth of its full size, if the disk has room. Small steps keep a start from waiting. */
    public synchronized void grow() {
        if (file.length() >= fullBytes) {
            return;
        }
        // Random, because a file system that compresses would keep no room for zeros.
        byte[] filling = new byte[stepBytes];
        ThreadLocalRandom.current().nextBytes(filling);
        try (OutputStream output = new FileOutputStream(file, true)) {
            for (int i = 0; i < 4 && file.length() < fullBytes && freeBytes.getAsLong() >= 4L * stepBytes; i++) {
                output.write(filling);
            }
        } catch (IOException e) {
            LOG.debug("Cannot add to {}", file, e);
        }
    }

    /** On a disk that is nearly full, gives up all but the quarter that stays for the store. */
    public void releaseForStart() {
        if (freeBytes.getAsLong() < fullBytes * 3 / 4) {
            shrinkTo(fullBytes / 4);
        }
    }

    public void releaseIfDiskIsFull() {
        if (freeBytes.getAsLong() < stepBytes) {
            release();
        }
    }

    /** Gives up one step. Returns false if nothing was left. */
    public synchronized boolean release() {
        return shrinkTo(Math.max(0, file.length() - Math.max(1, stepBytes)));
    }

    private synchronized boolean shrinkTo(long bytes) {
        if (file.length() <= bytes) {
            return false;
        }
        try (RandomAccessFile open = new RandomAccessFile(file, "rw")) {
            open.setLength(bytes);
            LOG.warn("The disk of {} is full, and its reserve is down to {} KiB", file.getParent(), bytes >> 10);
            return true;
        } catch (IOException e) {
            LOG.warn("Cannot shorten {}: {}", file, e.toString());
            return false;
        }
    }
}
