package dev.penstock.internal.format.avro;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.confluent.ConfluentDecoder;
import dev.penstock.internal.format.schema.RegisteredSchema;
import java.util.List;
import org.apache.avro.Schema;

/** Decodes AvroConfluent: each row is a schema registry id followed by an Avro record. */
public final class AvroConfluentDecoder extends ConfluentDecoder<AvroConfluentDecoder.Prepared> {
    record Prepared(BinaryReader row, List<UnknownKey> unread) {}

    private final AvroItemCounts items = new AvroItemCounts();

    public AvroConfluentDecoder(DecoderContext context) {
        super("AvroConfluent", context);
    }

    @Override
    protected Prepared prepare(RegisteredSchema schema) {
        Schema root = AvroSchemas.parse(schema);
        return new Prepared(AvroReaders.plan(root, rowSlots, items).row(), AvroUnreadFields.of(root, rows.fields()));
    }

    @Override
    protected void begin() {
        items.reset();
    }

    @Override
    protected void step(BinaryInput data) {
        if (!message) {
            items.reset();
        }
        Prepared prepared = frames.read(data);
        readRow(prepared.row(), data);
        rows.unknownKeys().countRow(prepared.unread());
    }
}
