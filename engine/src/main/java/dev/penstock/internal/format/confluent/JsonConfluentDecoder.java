package dev.penstock.internal.format.confluent;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.json.JsonEachRowDecoder;
import dev.penstock.internal.format.schema.RegisteredSchema;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSONConfluent: a frame, and then JSON. The registry must know the schema, but the producer has validated against it. */
public final class JsonConfluentDecoder extends JsonEachRowDecoder {
    private final ConfluentFraming<String> frames;
    private final BinaryInput frame = new BinaryInput();
    private boolean streaming;

    public JsonConfluentDecoder(DecoderContext context) {
        super(context, false);
        frames = new ConfluentFraming<>("JSONConfluent", context, RegisteredSchema::type);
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
    public List<DataException> decodeMessageSkipping(byte[] bytes, int from, int to, long maximumBadRows) {
        return super.decodeMessageSkipping(bytes, afterFrame(bytes, from, to), to, maximumBadRows);
    }

    @Override
    public boolean decodeStream(InputStream stream, int maximumRows, long maximumBytes) throws IOException {
        if (!streaming) {
            byte[] start = stream.readNBytes(ConfluentFraming.BYTES);
            afterFrame(start, 0, start.length);
        }
        streaming = false;
        streaming = super.decodeStream(stream, maximumRows, maximumBytes);
        return streaming;
    }

    private int afterFrame(byte[] bytes, int from, int to) {
        frame.reset(bytes, from, to);
        if (from < to) {
            frames.read(frame);
        }
        return frame.position();
    }
}
