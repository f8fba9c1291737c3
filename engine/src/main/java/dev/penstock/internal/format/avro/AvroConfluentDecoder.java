package dev.penstock.internal.format.avro;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.confluent.ConfluentFraming;
import dev.penstock.internal.format.schema.SchemaSources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes AvroConfluent: each row is a schema registry id followed by an Avro record. */
public final class AvroConfluentDecoder extends BinaryDecoder {
    private final AvroItemCounts items = new AvroItemCounts();
    private final ConfluentFraming<BinaryReader> frames;
    private boolean streaming;

    public AvroConfluentDecoder(List<InputField> fields, Settings settings, SchemaSources schemas) {
        super(fields, settings);
        frames = new ConfluentFraming<>(
                "AvroConfluent",
                settings,
                schemas,
                schema -> AvroReaders.plan(
                                AvroSchemas.parse(
                                        schema.text(), schema.imports().values()),
                                rowSlots,
                                items)
                        .row());
    }

    @Override
    public boolean usesRegistry() {
        return true;
    }

    @Override
    public void setOrigin(String topic, @Nullable Bytes schemaHeader) {
        frames.setOrigin(topic, schemaHeader);
    }

    @Override
    protected boolean isStepDue() {
        return frames.isHeaderDue();
    }

    @Override
    protected void begin(boolean message) {
        items.reset();
        streaming = !message;
    }

    @Override
    protected void step(BinaryInput data) {
        if (streaming) {
            items.reset();
        }
        readRow(frames.read(data), data);
    }
}
