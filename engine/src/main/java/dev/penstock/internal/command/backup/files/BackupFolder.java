package dev.penstock.internal.command.backup.files;

import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** The place of one backup's files. */
public interface BackupFolder {
    /**
     * A folder's place, without any secret.
     *
     * @param parent a URL of S3 that ends with a slash, or empty for {@code backup_dir}
     */
    record Address(String parent, String name) {
        @Override
        public String toString() {
            return SqlQuoting.string(parent + name);
        }
    }

    Address address();

    /** Takes the place for a new backup. It fails if anything lies there, and for all but one of those who try at once. */
    void create() throws IOException;

    FileChecksum write(String file, InputStream input) throws IOException;

    /** The file appears whole, and only once all the others are durable. */
    void writeLast(String file, InputStream input) throws IOException;

    void delete(List<String> files) throws IOException;

    /** Removes what this object has created, the last file first. */
    void discard() throws IOException;

    boolean exists();

    /** Throws {@link NoSuchFileException} if the file is missing. */
    InputStream open(String file) throws IOException;
}
