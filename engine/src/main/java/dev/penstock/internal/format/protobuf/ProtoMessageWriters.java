package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.NO_COLUMN_SERIALIZED_TO_REQUIRED_PROTOBUF_FIELD;
import static dev.penstock.spi.ErrorCode.NO_ROW_DELIMITER;
import static dev.penstock.spi.ErrorCode.PROTOBUF_BAD_CAST;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.binary.BinaryEncoder;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.confluent.ConfluentFraming;
import dev.penstock.internal.format.protobuf.ProtoField.Occurrence;
import dev.penstock.internal.format.schema.SchemaId;
import dev.penstock.internal.format.schema.SchemaRegistry;
import dev.penstock.spi.SqlQuoting;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes rows as Protobuf messages. A column that has no field is left out, as is a NULL. */
public final class ProtoMessageWriters {
    private final ProtoValueWriters values;

    private ProtoMessageWriters(Settings settings) {
        values = new ProtoValueWriters(settings);
    }

    /** Protobuf, or ProtobufSingle, which has no length and so no room for a second row. */
    public static Encoder encoder(EncoderContext context, boolean single) {
        List<ColumnSlot> slots = ColumnSlot.of(context.fields());
        BinaryWriter message = new ProtoMessageWriters(context.settings())
                .message(ProtoColumnMapping.of(
                        new ProtoSchemaLoader(context.settings(), context.schemas()).message(), slots));
        return single
                ? oneRow("ProtobufSingle", slots, message, context.output())
                : new BinaryEncoder(slots, WireType.delimited(message), context.output());
    }

    /** ProtobufConfluent, as the first message of the subject's latest schema. */
    public static Encoder confluent(EncoderContext context) {
        List<ColumnSlot> slots = ColumnSlot.of(context.fields());
        SchemaRegistry registry = context.schemas().registry(context.settings());
        String subject = ConfluentFraming.subject(context.settings());
        int id = registry.latestId(subject);
        ProtoFieldType.Message first = ProtoSchema.of(registry.schema(new SchemaId.Numbered(id, subject)))
                .message(ProtobufConfluentDecoder.FIRST_MESSAGE);
        BinaryWriter message = new ProtoMessageWriters(context.settings()).message(ProtoColumnMapping.of(first, slots));
        BinaryWriter framed =
                BinaryWriter.inOrder(List.of(ConfluentFraming.writer(id), (row, bytes) -> bytes.zigzag(0), message));
        return oneRow("ProtobufConfluent", slots, framed, context.output());
    }

    private static Encoder oneRow(String format, List<ColumnSlot> slots, BinaryWriter writer, OutputStream output) {
        return new BinaryEncoder(slots, writer, output) {
            private boolean written;

            @Override
            protected void endRow() {
                if (written) {
                    throw new PenstockException(
                            NO_ROW_DELIMITER, format + " holds only one row. Use Protobuf for several");
                }
                written = true;
            }

            @Override
            public boolean restart() {
                written = false;
                return true;
            }
        };
    }

    private BinaryWriter message(ProtoColumnMapping mapping) {
        Set<Integer> linked =
                mapping.links().stream().map(link -> link.field().number()).collect(Collectors.toSet());
        for (ProtoField field : mapping.message().fields()) {
            if (field.occurrence() == Occurrence.REQUIRED && !linked.contains(field.number())) {
                throw new PenstockException(
                        NO_COLUMN_SERIALIZED_TO_REQUIRED_PROTOBUF_FIELD,
                        "No column matches the required field " + field.name() + " of the Protobuf "
                                + mapping.message());
            }
        }
        Map<String, ProtoField> chosen = new HashMap<>();
        List<BinaryWriter> fields = new ArrayList<>();
        for (ProtoColumnMapping.FieldMapping link : mapping.links()) {
            String oneOf = mapping.message().oneOfs().get(link.field().number());
            fields.add(oneOf == null ? field(link, false) : member(link, oneOf, chosen));
        }
        if (!mapping.message().oneOfs().isEmpty()) {
            fields.add(0, (row, output) -> chosen.clear());
        }
        return BinaryWriter.inOrder(fields);
    }

    /** A reader keeps only the last member of a oneof, so a column that cannot be NULL stays out by being zero. */
    private BinaryWriter member(ProtoColumnMapping.FieldMapping link, String oneOf, Map<String, ProtoField> chosen) {
        BinaryWriter writer = field(link, !link.slots().get(0).declared().isNullable());
        return (row, output) -> {
            int start = output.size();
            writer.write(row, output);
            ProtoField rival = output.size() > start ? chosen.put(oneOf, link.field()) : null;
            if (rival != null) {
                throw new DataException(
                        PROTOBUF_BAD_CAST,
                        "The row has values for both %s and %s of the Protobuf oneof %s. Make all but one NULL"
                                .formatted(rival.name(), link.field().name(), oneOf));
            }
        };
    }

    private BinaryWriter field(ProtoColumnMapping.FieldMapping link, boolean zeroIsAbsent) {
        ProtoField field = link.field();
        ColumnSlot slot = link.slots().get(0);
        boolean plain = link.nested() == null;
        boolean optional = link.arrays().isEmpty() && field.occurrence() != Occurrence.REQUIRED;
        boolean packed = !link.arrays().isEmpty() && field.occurrence() == Occurrence.PACKED && field.isPackable();
        boolean skipsZero = optional && (!plain || zeroIsAbsent || field.occurrence() == Occurrence.IMPLICIT);
        BinaryWriter present;
        if (field.type() instanceof ProtoFieldType.Message) {
            BinaryWriter inner = link.nested() == null ? values.message(field, slot) : message(link.nested());
            present = WireType.message(field, inner, skipsZero);
        } else {
            BinaryWriter value = values.writer(field, slot);
            present = packed ? value : WireType.tagged(field.number(), field.wireType(), value, skipsZero);
        }
        BinaryWriter occurrence = (row, output) -> {
            try {
                if (!plain || !slot.isNull(row)) {
                    present.write(row, output);
                } else if (!optional) {
                    throw new DataException(
                            PROTOBUF_BAD_CAST, "Protobuf cannot hold NULL in an array or a required field");
                }
            } catch (DataException e) {
                throw e.within("Field " + field.name());
            }
        };
        if (link.arrays().isEmpty()) {
            return occurrence;
        }
        BinaryWriter all = each(link.arrays(), occurrence);
        return packed ? WireType.tagged(field.number(), WireType.DELIMITED, WireType.delimited(all), true) : all;
    }

    /** The arrays' elements are written side by side, so they must lie at the same positions. */
    private static BinaryWriter each(List<ColumnSlot> arrays, BinaryWriter element) {
        return (row, output) -> {
            ArrayColumn first = arrays.get(0).array();
            for (ColumnSlot other : arrays) {
                if (other.array().start(row) != first.start(row)
                        || other.array().end(row) != first.end(row)) {
                    throw new DataException(
                            SIZES_OF_ARRAYS_DONT_MATCH,
                            "The arrays %s and %s make one repeated Protobuf message, but differ in length"
                                    .formatted(SqlQuoting.name(arrays.get(0).name()), SqlQuoting.name(other.name())));
                }
            }
            for (int at = first.start(row); at < first.end(row); at++) {
                element.write(at, output);
            }
        };
    }
}
