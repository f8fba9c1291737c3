package dev.penstock.internal.command.systemlog;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One Parquet file of a system log. Its name says all of this but its size.
 *
 * @param first the number of the first flush whose rows it holds
 * @param last that of the last. A merged file covers the ranges of its inputs
 * @param oldest when its first flush was, in seconds
 * @param newest when its last flush was
 */
record SystemLogFile(long first, long last, long oldest, long newest, long rowCount, long sizeBytes) {
    private static final Pattern NAME =
            Pattern.compile("(\\d{1,18})_(\\d{1,18})_(\\d{1,18})_(\\d{1,18})_(\\d{1,18})\\.parquet");

    /** Nothing for a file that is not ours. */
    static Optional<SystemLogFile> at(Path path) {
        return Optional.of(NAME.matcher(path.getFileName().toString()))
                .filter(Matcher::matches)
                .map(name -> new SystemLogFile(
                        Long.parseLong(name.group(1)),
                        Long.parseLong(name.group(2)),
                        Long.parseLong(name.group(3)),
                        Long.parseLong(name.group(4)),
                        Long.parseLong(name.group(5)),
                        path.toFile().length()));
    }

    /** What merging neighbours gives, with the size that they have together. */
    static SystemLogFile covering(List<SystemLogFile> files) {
        return new SystemLogFile(
                files.get(0).first,
                files.get(files.size() - 1).last,
                files.stream().mapToLong(SystemLogFile::oldest).min().orElseThrow(),
                files.stream().mapToLong(SystemLogFile::newest).max().orElseThrow(),
                files.stream().mapToLong(SystemLogFile::rowCount).sum(),
                files.stream().mapToLong(SystemLogFile::sizeBytes).sum());
    }

    SystemLogFile withSize(long bytes) {
        return new SystemLogFile(first, last, oldest, newest, rowCount, bytes);
    }

    String name() {
        return first + "_" + last + "_" + oldest + "_" + newest + "_" + rowCount + ".parquet";
    }
}
