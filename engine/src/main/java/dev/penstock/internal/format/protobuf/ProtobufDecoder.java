package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import org.jspecify.annotations.Nullable;

/** Protobuf, which has a length before each record, and ProtobufSingle, whose whole input is one record. */
public final class ProtobufDecoder extends BinaryDecoder {
    private final ProtoSchemaLoader schema;
    private final boolean single;
    private final BinaryInput record = new BinaryInput();

    private ProtoFieldType.@Nullable Message messageType;
    private @Nullable ProtoMessageReader reader;

    /** A record of defaults has no bytes, and is a row all the same. */
    private boolean recordDue;

    public ProtobufDecoder(DecoderContext context, boolean single) {
        super(context);
        this.schema = new ProtoSchemaLoader(settings, context.schemas());
        this.single = single;
    }

    @Override
    public boolean readsEmptyMessage() {
        return single;
    }

    @Override
    protected void begin() {
        recordDue = single && message;
    }

    @Override
    protected boolean isStepDue() {
        return recordDue;
    }

    @Override
    protected void step(BinaryInput data) {
        recordDue = false;
        // Not in the constructor, so that a stream retries a missing file, and each block sees the files anew.
        if (reader == null || rowCount() == 0) {
            ProtoFieldType.Message current = schema.message();
            if (reader == null || current != messageType) {
                reader = new ProtoMessageReader(ProtoColumnMapping.forReading(current, rowSlots), rowSlots);
                messageType = current;
            }
        }
        if (single) {
            awaitEnd();
        }
        int from = data.skip(single ? data.remaining() : data.varint());
        record.reset(data.bytes(), from, data.position());
        readRow(reader, record);
    }
}
