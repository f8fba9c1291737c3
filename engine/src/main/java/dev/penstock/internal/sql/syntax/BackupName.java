package dev.penstock.internal.sql.syntax;

/** Where a statement says that a backup lies. */
public sealed interface BackupName {
    /** {@code File('name')}, inside the config's {@code backup_dir}. */
    record InDirectory(String name) implements BackupName {}

    /** {@code S3(...)}, which takes the arguments of the table function. */
    record OnS3(Expression.FunctionCall call) implements BackupName {
        /** Without the arguments, which may be secret. */
        @Override
        public String toString() {
            return "S3(...)";
        }
    }
}
