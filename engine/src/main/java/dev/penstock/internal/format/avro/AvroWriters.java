package dev.penstock.internal.format.avro;

import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.base.type.SimpleType.IPV6;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.DUPLICATE_COLUMN;
import static dev.penstock.spi.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.binary.BinaryEncoder;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.confluent.ConfluentFraming;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Gives columns the Avro types that ClickHouse gives them, and makes their writers. */
public final class AvroWriters {
    /** The name of the record that ClickHouse writes. */
    static final String ROW_NAME = "row";

    record Encoding(JsonNode schema, BinaryWriter writer) {}

    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final int LONG_DIGITS = 18;

    private int namedTypes;

    private AvroWriters() {}

    /** AvroConfluent, which registers the schema of the columns under the subject. */
    public static Encoder confluent(EncoderContext context) {
        List<ColumnSlot> slots = ColumnSlot.of(context.fields());
        Encoding row = row(slots);
        int id = context.schemas()
                .registry(context.settings())
                .registerAvro(
                        ConfluentFraming.subject(context.settings()),
                        row.schema().toString());
        return new BinaryEncoder(
                slots, BinaryWriter.inOrder(List.of(ConfluentFraming.writer(id), row.writer())), context.output());
    }

    static Encoding row(List<ColumnSlot> slots) {
        return new AvroWriters().record(ofType("record").put("name", ROW_NAME), slots);
    }

    private Encoding record(ObjectNode schema, List<ColumnSlot> slots) {
        if (slots.stream().map(ColumnSlot::name).distinct().count() < slots.size()) {
            throw new PenstockException(DUPLICATE_COLUMN, "Avro needs a name of its own for each column. Add aliases");
        }
        ArrayNode fields = schema.putArray("fields");
        List<BinaryWriter> writers = new ArrayList<>();
        for (ColumnSlot slot : slots) {
            Encoding field = encoding(slot);
            fields.addObject().put("name", slot.name()).set("type", field.schema());
            writers.add(field.writer());
        }
        return new Encoding(schema, BinaryWriter.inOrder(writers));
    }

    private Encoding encoding(ColumnSlot slot) {
        Encoding present = present(slot);
        if (!slot.declared().isNullable() || slot.type().kind() == TypeKind.NOTHING) {
            return present;
        }
        return new Encoding(JSON.arrayNode().add("null").add(present.schema()), (row, output) -> {
            output.zigzag(slot.isNull(row) ? 0 : 1);
            if (!slot.isNull(row)) {
                present.writer().write(row, output);
            }
        });
    }

    private Encoding present(ColumnSlot slot) {
        Type type = slot.type();
        return switch (type.kind()) {
            case NOTHING -> new Encoding(JSON.textNode("null"), (row, output) -> {});
            case BOOL -> new Encoding(JSON.textNode("boolean"), FixedWidthValues.writer(slot));
            case FLOAT ->
                new Encoding(
                        JSON.textNode(type == FloatType.FLOAT32 ? "float" : "double"), FixedWidthValues.writer(slot));
            case STRING -> new Encoding(JSON.textNode("string"), text(slot));
            case UUID -> new Encoding(logical("string", "uuid"), text(slot));
            case FIXED_STRING, IPV6, WIDE_INTEGER ->
                new Encoding(named("fixed").put("size", FixedWidthValues.width(type)), FixedWidthValues.writer(slot));
            case DECIMAL, WIDE_DECIMAL ->
                decimal(type, ((DecimalType) type).precision(), FixedWidthValues.bigEndian(slot));
            case ENUM -> enumeration(slot, (EnumType) type);
            case DATE, DATE32 -> new Encoding(logical("int", "date"), integer(slot));
            case DATE_TIME64 -> time(slot);
            case TUPLE -> record(named("record"), slot.tupleElements());
            case ARRAY -> {
                Encoding element = encoding(slot.element());
                yield runs(slot, ofType("array").set("items", element.schema()), element.writer());
            }
            case MAP -> {
                List<ColumnSlot> pair = slot.element().tupleElements();
                Encoding value = encoding(pair.get(1));
                yield runs(
                        slot,
                        ofType("map").set("values", value.schema()),
                        BinaryWriter.inOrder(List.of(text(pair.get(0)), value.writer())));
            }
            default ->
                new Encoding(JSON.textNode(FixedWidthValues.width(type) == Long.BYTES ? "long" : "int"), integer(slot));
        };
    }

    private static BinaryWriter integer(ColumnSlot slot) {
        return FixedWidthValues.width(slot.type()) == Long.BYTES
                ? (row, output) -> output.zigzag(slot.longs().getLong(row))
                : (row, output) ->
                        output.zigzag(IntegerType.INT32.wrap(slot.longs().getLong(row)));
    }

    private static BinaryWriter text(ColumnSlot slot) {
        return BinaryWriter.asText(slot, BinaryOutput::zigzag);
    }

    private static Encoding time(ColumnSlot slot) {
        return switch (Types.scale(slot.type())) {
            case 3 -> new Encoding(logical("long", "timestamp-millis"), integer(slot));
            case 6 -> new Encoding(logical("long", "timestamp-micros"), integer(slot));
            default ->
                decimal(
                        slot.type(),
                        LONG_DIGITS,
                        (row, output) -> output.bigEndian(slot.longs().getLong(row), Long.BYTES));
        };
    }

    private static Encoding decimal(Type type, int precision, BinaryWriter bytes) {
        int width = FixedWidthValues.width(type);
        return new Encoding(
                logical("bytes", "decimal").put("precision", precision).put("scale", Types.scale(type)),
                (row, output) -> {
                    output.zigzag(width);
                    bytes.write(row, output);
                });
    }

    private Encoding enumeration(ColumnSlot slot, EnumType type) {
        ObjectNode schema = named("enum");
        ArrayNode symbols = schema.putArray("symbols");
        type.elements().forEach(element -> symbols.add(element.name()));
        long[] values =
                type.elements().stream().mapToLong(EnumType.Element::value).toArray();
        return new Encoding(schema, (row, output) -> {
            long value = slot.longs().getLong(row);
            int position = Arrays.binarySearch(values, value);
            if (position < 0) {
                throw new DataException(UNKNOWN_ELEMENT_OF_ENUM, "The Enum has no element with the number " + value);
            }
            output.zigzag(position);
        });
    }

    /** One run, and then the empty one that ends them. */
    private static Encoding runs(ColumnSlot slot, JsonNode schema, BinaryWriter item) {
        BinaryWriter run = BinaryWriter.counted(slot, BinaryOutput::zigzag, item);
        return new Encoding(schema, (row, output) -> {
            run.write(row, output);
            if (slot.array().end(row) > slot.array().start(row)) {
                output.zigzag(0);
            }
        });
    }

    private ObjectNode named(String type) {
        return ofType(type).put("name", type + "_" + ++namedTypes);
    }

    private static ObjectNode logical(String type, String logicalType) {
        return ofType(type).put("logicalType", logicalType);
    }

    private static ObjectNode ofType(String type) {
        return JSON.objectNode().put("type", type);
    }
}
