package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.SchemaReaderCache;
import dev.penstock.internal.format.confluent.ConfluentDecoder;
import dev.penstock.internal.format.schema.RegisteredSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** ProtobufConfluent: a frame, the indexes of a message in the schema, and a record that fills the rest of the input. */
public final class ProtobufConfluentDecoder extends ConfluentDecoder<ProtobufConfluentDecoder.Prepared> {
    /** Written as a count of 0. */
    static final List<Integer> FIRST_MESSAGE = List.of(0);

    private static final int MAXIMUM_INDEXES = 100;
    private static final int KEPT_MESSAGES = 64;

    record Prepared(ProtoSchema schema, SchemaReaderCache<List<Integer>, PreparedMessage> messages) {}

    record PreparedMessage(ProtoMessageReader reader, List<UnknownKey> unread) {}

    private final BinaryInput record = new BinaryInput();

    public ProtobufConfluentDecoder(DecoderContext context) {
        super("ProtobufConfluent", context);
    }

    @Override
    protected Prepared prepare(RegisteredSchema schema) {
        return asDataError(() -> new Prepared(ProtoSchema.of(schema), new SchemaReaderCache<>(KEPT_MESSAGES)));
    }

    @Override
    protected void step(BinaryInput data) {
        awaitEnd();
        BinaryInput frame = frames.source(data);
        Prepared prepared = frames.read(data);
        PreparedMessage chosen = prepared.messages()
                .get(indexes(frame), indexes -> asDataError(() -> prepareMessage(prepared.schema(), indexes)));
        int from = data.skip(data.remaining());
        record.reset(data.bytes(), from, data.position());
        readRow(chosen.reader(), record);
        rows.unknownKeys().countRow(chosen.unread());
    }

    private PreparedMessage prepareMessage(ProtoSchema schema, List<Integer> indexes) {
        ProtoColumnMapping mapping = ProtoColumnMapping.forReading(schema.message(indexes), rowSlots);
        return new PreparedMessage(
                new ProtoMessageReader(mapping, rowSlots),
                mapping.unreadFields(List.of()).toList());
    }

    static List<Integer> indexes(BinaryInput data) {
        int count = index(data, MAXIMUM_INDEXES);
        if (count == 0) {
            return FIRST_MESSAGE;
        }
        List<Integer> indexes = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            indexes.add(index(data, Integer.MAX_VALUE));
        }
        return indexes;
    }

    private static int index(BinaryInput data, int maximum) {
        long value = data.zigzag();
        if (value < 0 || value > maximum) {
            throw new DataException(INCORRECT_DATA, "The message indexes after the schema id cannot hold " + value);
        }
        return (int) value;
    }

    /**
     * Reports a failure as an error in the message's data. The message chose the schema, which never changes, so a
     * retry cannot help.
     */
    private static <T> T asDataError(Supplier<T> work) {
        try {
            return work.get();
        } catch (PenstockException e) {
            throw new DataException(e.errorCode(), e.getMessage());
        }
    }
}
