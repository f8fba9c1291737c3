package dev.penstock.internal.format.infer;

import static dev.penstock.spi.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.confluent.ConfluentFraming;
import dev.penstock.internal.format.protobuf.ProtobufSchemaInference;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.internal.format.schema.SchemaId;
import dev.penstock.internal.format.schema.SchemaRegistry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The sampled messages that carry a schema registry id, at their start or in a header, and the schemas that they name.
 */
final class RegistrySample {
    /** Messages that only look framed could name any number of ids. */
    private static final int MAXIMUM_SCHEMAS = 10;

    /** @param afterId what follows the id, in the header or the value. Protobuf has its message indexes there */
    private record Framed(SchemaId id, Bytes afterId, Bytes payload) {}

    private record Found(RegisteredSchema schema, Framed example) {}

    private final List<Framed> messages;

    RegistrySample(List<SampledMessage> sample) {
        messages = sample.stream().flatMap(message -> framed(message).stream()).toList();
    }

    private static Optional<Framed> framed(SampledMessage message) {
        boolean inHeader = message.schemaHeader() != null;
        Bytes frame = Objects.requireNonNullElse(message.schemaHeader(), message.value());
        BinaryInput input = input(frame);
        try {
            SchemaId id = ConfluentFraming.readId(input, inHeader, message.topic());
            Bytes rest = new Bytes(Arrays.copyOfRange(frame.array(), input.position(), frame.length()));
            return Optional.of(new Framed(id, rest, inHeader ? message.value() : rest));
        } catch (DataException e) {
            return Optional.empty();
        }
    }

    private static BinaryInput input(Bytes bytes) {
        BinaryInput input = new BinaryInput();
        input.reset(bytes.array(), 0, bytes.length());
        return input;
    }

    List<Bytes> payloads() {
        return messages.stream().map(Framed::payload).toList();
    }

    RegisteredSchema newestSchema(SchemaRegistry registry) {
        return newest(registry).schema();
    }

    List<Field> protobufColumns(SchemaRegistry registry) {
        Found newest = newest(registry);
        if (!newest.schema().type().equals("PROTOBUF")) {
            throw new DataException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "The messages' schema is not Protobuf. Use "
                            + newest.schema().format());
        }
        return ProtobufSchemaInference.of(
                newest.schema(), input(newest.example().afterId()));
    }

    private Found newest(SchemaRegistry registry) {
        DataException unknown = new DataException(
                CANNOT_EXTRACT_TABLE_STRUCTURE, "No sampled message names a schema in a registry. Check the format");
        for (Framed example : newestFirst()) {
            try {
                return new Found(registry.schema(example.id()), example);
            } catch (DataException e) {
                unknown = e;
            }
        }
        throw unknown;
    }

    /**
     * The last message of each of the commonest schemas. A higher number was registered later. GUIDs have no order, so
     * one that appears later in the sample counts as newer, and any is newer than a number.
     */
    private List<Framed> newestFirst() {
        Map<SchemaId, List<Framed>> byId =
                messages.stream().collect(Collectors.groupingBy(Framed::id, LinkedHashMap::new, Collectors.toList()));
        List<SchemaId> appearance = new ArrayList<>(byId.keySet());
        Comparator<Framed> byAge =
                Comparator.comparingLong(message -> message.id() instanceof SchemaId.Numbered numbered
                        ? numbered.number()
                        : Integer.MAX_VALUE + 1L + appearance.indexOf(message.id()));
        return byId.values().stream()
                .sorted(Comparator.comparingInt(group -> -group.size()))
                .limit(MAXIMUM_SCHEMAS)
                .map(group -> group.get(group.size() - 1))
                .sorted(byAge.reversed())
                .toList();
    }
}
