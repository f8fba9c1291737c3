package dev.penstock.internal.format.avro;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.CANNOT_OPEN_FILE;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.Destination;
import dev.penstock.internal.format.schema.SchemaFiles;
import dev.penstock.internal.type.Quoting;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Makes the reader of Avro records that come without a schema, from the file that {@code format_schema} names. */
final class BareRecords {
    private record Prepared(String text, BinaryReader reader) {}

    private final SchemaFiles directory;
    private final String file;

    /** Empty for the file's whole schema. */
    private final String recordName;

    private final Destination destination;
    private final Items items;
    private @Nullable Prepared prepared;

    /** @param given {@code file} or {@code file:Record} */
    BareRecords(String given, SchemaFiles directory, Destination destination, Items items) {
        int colon = given.lastIndexOf(':');
        this.file = SchemaFiles.withExtension(colon < 0 ? given : given.substring(0, colon), ".avsc");
        this.recordName = colon < 0 ? "" : given.substring(colon + 1);
        this.directory = directory;
        this.destination = destination;
        this.items = items;
    }

    /** A session or a named collection may hold a schema for Protobuf, which is not meant for Avro. */
    static boolean isAvroSchema(String given) {
        int colon = given.lastIndexOf(':');
        String file = colon < 0 ? given : SchemaFiles.withExtension(given.substring(0, colon), ".proto");
        return !file.isEmpty() && !file.endsWith(".proto");
    }

    /**
     * A file that is missing, broken or at odds with the columns is no message's fault. So it never raises a {@link
     * DataException}, and a stream waits until it is mended.
     *
     * @param reread whether to look for a change to the file
     */
    BinaryReader reader(boolean reread) {
        if (prepared == null || reread) {
            String text = directory.read(file).orElseThrow(() -> SchemaFiles.missing(CANNOT_OPEN_FILE, file));
            if (prepared == null || !prepared.text().equals(text)) {
                prepared = new Prepared(text, plan(text));
            }
        }
        return prepared.reader();
    }

    private BinaryReader plan(String text) {
        try {
            return AvroReaders.plan(chosen(AvroSchemas.parse(text, List.of())), destination, items)
                    .row();
        } catch (DataException e) {
            throw new PenstockException(e.code(), "Schema file " + Quoting.string(file) + ": " + e.getMessage());
        }
    }

    private Schema chosen(Schema root) {
        if (recordName.isEmpty()) {
            return root;
        }
        return (root.isUnion() ? root.getTypes() : List.of(root))
                .stream()
                        .filter(type -> type.getName().equals(recordName)
                                || type.getFullName().equals(recordName))
                        .findFirst()
                        .orElseThrow(() -> new PenstockException(
                                BAD_ARGUMENTS,
                                "The schema file %s has no record named %s at its top level"
                                        .formatted(Quoting.string(file), Quoting.string(recordName))));
    }
}
