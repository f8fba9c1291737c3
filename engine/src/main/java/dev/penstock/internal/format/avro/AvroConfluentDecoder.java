package dev.penstock.internal.format.avro;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.confluent.ConfluentDecoder;
import dev.penstock.internal.format.schema.RegisteredSchema;

/** Decodes AvroConfluent: each row is a schema registry id followed by an Avro record. */
public final class AvroConfluentDecoder extends ConfluentDecoder<BinaryReader> {
    private final AvroItemCounts items = new AvroItemCounts();

    public AvroConfluentDecoder(DecoderContext context) {
        super("AvroConfluent", context);
    }

    @Override
    protected BinaryReader prepare(RegisteredSchema schema) {
        return AvroReaders.plan(AvroSchemas.parse(schema), rowSlots, items).row();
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
        readRow(frames.read(data), data);
    }
}
