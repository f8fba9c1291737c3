package dev.penstock.internal.format.confluent;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.json.JsonEachRowDecoder;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.internal.format.schema.SchemaSources;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSONConfluent: a frame, and then JSON. The registry must know the schema, but the producer has validated against it. */
public final class JsonConfluentDecoder implements Decoder {
    private final Decoder json;
    private final ConfluentFraming<String> frames;
    private final BinaryInput frame = new BinaryInput();
    private boolean streaming;

    public JsonConfluentDecoder(List<InputField> fields, Settings settings, SchemaSources schemas) {
        json = new JsonEachRowDecoder(fields, settings, false);
        frames = new ConfluentFraming<>("JSONConfluent", settings, schemas, RegisteredSchema::type);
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
    public void decodeMessage(byte[] bytes, int from, int to) {
        json.decodeMessage(bytes, afterFrame(bytes, from, to), to);
    }

    @Override
    public List<DataException> decodeMessageSkipping(byte[] bytes, int from, int to, long maximumBadRows) {
        return json.decodeMessageSkipping(bytes, afterFrame(bytes, from, to), to, maximumBadRows);
    }

    @Override
    public boolean decodeStream(InputStream input, int maximumRows, long maximumBytes) throws IOException {
        if (!streaming) {
            byte[] start = input.readNBytes(ConfluentFraming.BYTES);
            afterFrame(start, 0, start.length);
        }
        streaming = false;
        streaming = json.decodeStream(input, maximumRows, maximumBytes);
        return streaming;
    }

    private int afterFrame(byte[] bytes, int from, int to) {
        frame.reset(bytes, from, to);
        if (from < to) {
            frames.read(frame);
        }
        return frame.position();
    }

    @Override
    public int rowCount() {
        return json.rowCount();
    }

    @Override
    public long sizeBytes() {
        return json.sizeBytes();
    }

    @Override
    public boolean needsSizeCheck() {
        return json.needsSizeCheck();
    }

    @Override
    public Block takeBlock() {
        return json.takeBlock();
    }

    @Override
    public void reuse(Block taken) {
        json.reuse(taken);
    }
}
