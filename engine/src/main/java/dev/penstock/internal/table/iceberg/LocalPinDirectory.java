package dev.penstock.internal.table.iceberg;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.PenstockException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The manifests of one pin, in the data directory. They are not synced, since the next load after a power cut writes new ones. */
record LocalPinDirectory(Path path) implements PinDirectory {
    @Override
    public String location() {
        return PartLocations.location(path);
    }

    @Override
    public void write(String name, byte[] contents) {
        try {
            Files.write(Files.createDirectories(path).resolve(name), contents);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    @Override
    public void delete() {
        try {
            if (Files.exists(path)) {
                MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private PenstockException unwritable(IOException cause) {
        return new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot use " + path + ": " + cause, cause);
    }
}
