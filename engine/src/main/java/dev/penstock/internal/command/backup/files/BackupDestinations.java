package dev.penstock.internal.command.backup.files;

import dev.penstock.internal.parts.disk.DurableFiles;
import dev.penstock.spi.s3.ObjectStores;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where this server can keep backups.
 *
 * @param directory the config's {@code backup_dir}
 * @param scratch a directory for files on their way to S3
 */
public record BackupDestinations(
        Optional<Path> directory, DurableFiles disk, ObjectStores objectStores, Path scratch) {}
