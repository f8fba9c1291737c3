package dev.penstock.internal.table.file;

import com.google.common.base.CharMatcher;
import dev.penstock.PenstockException;
import dev.penstock.internal.format.input.RandomAccessSource;
import dev.penstock.spi.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.commons.io.function.IOSupplier;

/** Where the files of one call lie: in {@code user_files}, at URLs, or in a bucket. */
interface FileStore {

    /** Stands in a path for the value of PARTITION BY. */
    String PARTITION_ID = "{_partition_id}";

    /**
     * One file, which may not exist.
     *
     * @param address what the store finds it by, which may hold a secret
     * @param path the value of {@code _path}
     * @param shown what errors call it
     */
    record Entry(String address, String path, String shown) {
        @Override
        public String toString() {
            return shown;
        }
    }

    /**
     * A file that is being read.
     *
     * @param stream gives all the bytes, once
     * @param ranges present only with a size
     */
    record OpenFile(
            OptionalLong sizeBytes,
            Optional<Instant> modified,
            IOSupplier<InputStream> stream,
            Optional<RandomAccessSource> ranges,
            Closeable resources) {}

    /** What an INSERT does where its file exists. */
    enum WriteMode {
        CREATE,
        /** Takes the first name of {@link FileExtensions#numbered} that is free. */
        CREATE_NUMBERED,
        REPLACE,
        /** The rows follow a header that the file already has, if its format has one. */
        APPEND
    }

    /** The call's own path, with its globs, as far as it may tell a format. */
    String pattern();

    List<Entry> list();

    /** Empty if the file is missing, and the settings let it be skipped. */
    Optional<OpenFile> open(Entry file) throws IOException;

    /** The file that an INSERT writes, for one partition or for all rows. */
    Entry target(Optional<String> partition);

    /** Refuses an INSERT that could not write the file, before it does its work. */
    WriteMode writeMode(Entry file, OutputFileFormat encoding) throws IOException;

    /** The file changes wholly or not at all. The content may be moved away. */
    void publish(Entry file, WriteMode mode, OutputFileFormat encoding, Path content) throws IOException;

    /** The path of a target, which must name one file. */
    static String forPartition(String pattern, Optional<String> partition, CharMatcher globs) {
        if (pattern.contains(PARTITION_ID) != partition.isPresent()) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "PARTITION BY and " + PARTITION_ID + " in the path go together. Give both or neither");
        }
        if (globs.matchesAnyOf(pattern.replace(PARTITION_ID, ""))) {
            throw new PenstockException(
                    ErrorCode.DATABASE_ACCESS_DENIED, "A path with globs can only be read. Name one file");
        }
        return pattern.replace(PARTITION_ID, partition.orElse(""));
    }
}
