package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.schema.SchemaFiles;
import dev.penstock.spi.SqlQuoting;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Makes the reader of Avro records that come without a schema, from the file that {@code format_schema} names. */
final class BareAvroRecords {
    private record Prepared(String text, BinaryReader reader) {}

    private final SchemaFiles directory;
    private final String file;

    /** Empty for the file's whole schema. */
    private final String recordName;

    private final RowSlots destination;
    private final AvroItemCounts items;
    private @Nullable Prepared prepared;

    /** @param given {@code file} or {@code file:Record} */
    BareAvroRecords(String given, SchemaFiles directory, RowSlots destination, AvroItemCounts items) {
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
            return AvroReaders.plan(chosen(AvroSchemas.parse(text)), destination, items)
                    .row();
        } catch (DataException e) {
            throw new PenstockException(
                    e.errorCode(), "Schema file " + SqlQuoting.string(file) + ": " + e.getMessage());
        }
    }

    private Schema chosen(Schema root) {
        if (recordName.isEmpty()) {
            return root;
        }
        return AvroSchemas.branches(root).stream()
                .filter(type ->
                        type.getName().equals(recordName) || type.getFullName().equals(recordName))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        BAD_ARGUMENTS,
                        "The schema file %s has no record named %s at its top level"
                                .formatted(SqlQuoting.string(file), SqlQuoting.string(recordName))));
    }
}
