package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.schema.SchemaSources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Protobuf, which has a length before each record, and ProtobufSingle, whose whole input is one record. */
public final class ProtobufDecoder extends BinaryDecoder {
    private final SchemaFile schema;
    private final boolean single;
    private final BinaryInput record = new BinaryInput();

    private ProtoFieldType.@Nullable Message message;
    private @Nullable MessageReader reader;

    /** A record of defaults has no bytes, and is a row all the same. */
    private boolean recordDue;

    public ProtobufDecoder(List<InputField> fields, Settings settings, SchemaSources schemas, boolean single) {
        super(fields, settings);
        this.schema = new SchemaFile(settings, schemas);
        this.single = single;
    }

    @Override
    public boolean readsEmptyMessage() {
        return single;
    }

    @Override
    protected void begin(boolean message) {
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
            if (reader == null || current != message) {
                reader = new MessageReader(ProtoColumnMapping.of(current, rowSlots.slots()), rowSlots);
                message = current;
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
