package dev.penstock.internal.format.schema;

import java.util.Map;

/**
 * A schema as a registry holds it.
 *
 * @param type AVRO, PROTOBUF or JSON
 * @param imports the texts of all the schemas that it refers to, directly or not, by the names that it knows them by.
 *     Each comes after those that it refers to
 */
public record RegisteredSchema(String type, String text, Map<String, String> imports) {
    /** The format that reads messages with this schema. */
    public String format() {
        return switch (type) {
            case "AVRO" -> "AvroConfluent";
            case "PROTOBUF" -> "ProtobufConfluent";
            default -> "JSONConfluent";
        };
    }

    long length() {
        return text.length()
                + imports.values().stream().mapToLong(String::length).sum();
    }
}
