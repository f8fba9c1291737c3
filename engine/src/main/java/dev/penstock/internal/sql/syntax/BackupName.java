package dev.penstock.internal.sql.syntax;

import java.util.Map;
import java.util.Optional;

/** Where a statement says that a backup lies. */
public sealed interface BackupName {
    /** {@code File('name')}, inside the config's {@code backup_dir}. */
    record InDirectory(String name) implements BackupName {}

    /** {@code S3(...)}, with its arguments under the names that a named collection gives them. */
    record OnS3(Optional<String> collection, Map<String, String> arguments) implements BackupName {
        /** Without the arguments, which may be secret. */
        @Override
        public String toString() {
            return "S3(...)";
        }
    }
}
