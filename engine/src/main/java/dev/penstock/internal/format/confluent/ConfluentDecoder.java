package dev.penstock.internal.format.confluent;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.schema.RegisteredSchema;
import org.jspecify.annotations.Nullable;

/** The base class of the binary formats in which each row names its schema in a registry. */
public abstract class ConfluentDecoder<T> extends BinaryDecoder {
    protected final ConfluentFraming<T> frames;

    protected ConfluentDecoder(String format, DecoderContext context) {
        super(context);
        frames = new ConfluentFraming<>(format, context, this::prepare);
    }

    /** Throws a DataException at a schema that it cannot use. */
    protected abstract T prepare(RegisteredSchema schema);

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
}
