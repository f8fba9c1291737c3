package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.schema.RegisteredSchema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** Parses schemas that came with the data, or that it named. */
final class AvroSchemas {
    private static final int LONGEST_COMPLAINT = 200;

    private AvroSchemas() {}

    static Schema parse(String text) {
        return parse(new RegisteredSchema("AVRO", text, Map.of()));
    }

    static Schema parse(RegisteredSchema schema) {
        // ClickHouse names fields as its columns are named, whatever Avro allows.
        Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
        try {
            schema.imports().values().forEach(parser::parse);
            return parser.parse(schema.text());
        } catch (RuntimeException | StackOverflowError e) {
            // The library refuses with exceptions of many kinds, and recurses along the references between types.
            String complaint = Objects.requireNonNullElse(e.getMessage(), "it is malformed or nests too deeply")
                    .replaceAll("\\p{Cntrl}", " ");
            throw new DataException(
                    INCORRECT_DATA,
                    "Cannot parse the Avro schema: "
                            + complaint.substring(0, Math.min(complaint.length(), LONGEST_COMPLAINT)));
        }
    }

    static String logicalType(Schema schema) {
        return Objects.requireNonNullElse(schema.getProp("logicalType"), "");
    }

    /** The branches of a union, or else the schema itself. */
    static List<Schema> branches(Schema schema) {
        return schema.isUnion() ? schema.getTypes() : List.of(schema);
    }
}
