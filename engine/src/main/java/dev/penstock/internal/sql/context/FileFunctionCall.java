package dev.penstock.internal.sql.context;

import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.sql.syntax.FromSource;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A call of the table function {@code file}, {@code url} or {@code s3}, with its arguments evaluated. */
public record FileFunctionCall(
        Kind kind,
        Optional<String> collection,
        List<String> positional,
        Map<String, String> named,
        Map<String, String> headers,
        Optional<FromSource.InsertedColumns> insertedColumns) {

    public enum Kind {
        FILE(Privilege.FILE),
        URL(Privilege.URL),
        S3(Privilege.S3);

        private final String source;

        Kind(String source) {
            this.source = source;
        }

        public static Optional<Kind> named(String function) {
            return Arrays.stream(values())
                    .filter(kind -> kind.name().equalsIgnoreCase(function))
                    .findFirst();
        }

        /** What READ and WRITE are granted on. */
        public String source() {
            return source;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The call of its named collection with no other argument, if it has one. */
    public Optional<FileFunctionCall> ofCollectionAlone() {
        return collection.map(
                unused -> new FileFunctionCall(kind, collection, List.of(), Map.of(), Map.of(), Optional.empty()));
    }

    /** Without the arguments, which may be secret. */
    @Override
    public String toString() {
        return "Table function " + kind;
    }
}
