package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.spi.ProtocolRevision;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes Native, as ClickHouse does for the client's revision of its protocol. A result with no rows has no bytes. */
public final class NativeEncoder implements Encoder {
    /** Says that the block is no overflow and in no bucket. */
    private static final byte[] BLOCK_PREFIX = {1, 0, 2, -1, -1, -1, -1, 0};

    private interface RangeWriter {
        void write(int from, int to);
    }

    private final BinaryOutput pending = new BinaryOutput();
    private final OutputStream output;
    private final long revision;
    private final List<ColumnSlot> slots;
    private final List<RangeWriter> writers;

    public NativeEncoder(EncoderContext context) {
        output = context.output();
        revision = context.settings().get(FormatSettings.PROTOCOL_VERSION);
        slots = ColumnSlot.requireJsonAsString(
                ColumnSlot.of(knownToClient(context), true),
                context.settings(),
                FormatSettings.NATIVE_WRITE_JSON_AS_STRING);
        writers = slots.stream().map(this::writer).toList();
    }

    /** A client that does not know LowCardinality gets the plain types. */
    private List<Field> knownToClient(EncoderContext context) {
        boolean knowsDictionaries = (revision == 0 || ProtocolRevision.LOW_CARDINALITY.isIn(revision))
                && context.settings().get(FormatSettings.NATIVE_LOW_CARDINALITY);
        return knowsDictionaries
                ? context.fields()
                : context.fields().stream()
                        .map(field ->
                                new Field(field.name(), Types.mapLeafTypes(field.type(), Type::withoutLowCardinality)))
                        .toList();
    }

    /** Writes a block with no rows, by which the native protocol tells the columns. */
    public void writeHeader() throws IOException {
        beginBlock(0);
        slots.forEach(this::writeHead);
        pending.drainTo(output);
    }

    private void beginBlock(int rows) {
        if (revision > 0) {
            pending.write(BLOCK_PREFIX);
        }
        pending.varint(slots.size());
        pending.varint(rows);
    }

    @Override
    public void write(Block block) throws IOException {
        if (block.rowCount() == 0) {
            return;
        }
        ColumnSlot.bind(slots, block::column);
        beginBlock(block.rowCount());
        for (int i = 0; i < slots.size(); i++) {
            writeHead(slots.get(i));
            writeVersions(slots.get(i).declared());
            writers.get(i).write(0, block.rowCount());
            pending.drainTo(output);
        }
    }

    @Override
    public void finish(Duration elapsed) {}

    @Override
    public boolean restart() {
        return true;
    }

    private void writeHead(ColumnSlot slot) {
        Type type = slot.declared();
        pending.string(slot.name());
        pending.string((!ProtocolRevision.ZONE_IN_DATE_TIME.isIn(revision) && type instanceof DateTimeType
                        ? DateTimeType.DATE_TIME
                        : type)
                .toString());
        if (ProtocolRevision.SERIALIZATION_KINDS.isIn(revision)) {
            pending.write(0);
        }
    }

    private void writeVersions(Type type) {
        for (int left = LowCardinalityLayout.countIn(type); left > 0; left--) {
            pending.littleEndian(LowCardinalityLayout.VERSION, Long.BYTES);
        }
    }

    private RangeWriter writer(ColumnSlot slot) {
        if (LowCardinalityLayout.isUsedBy(slot.declared())) {
            return dictionary(slot);
        }
        RangeWriter values = present(slot);
        return slot.declared().isNullable()
                ? inOrder(List.of(each((row, bytes) -> bytes.write(slot.isNull(row) ? 1 : 0)), values))
                : values;
    }

    private RangeWriter present(ColumnSlot slot) {
        return switch (slot.type().kind()) {
            case TUPLE ->
                inOrder(slot.tupleElements().stream().map(this::writer).toList());
            case ARRAY, MAP -> {
                RangeWriter ends =
                        each((row, bytes) -> bytes.littleEndian(slot.array().end(row), Long.BYTES));
                RangeWriter elements = writer(slot.element());
                yield (from, to) -> {
                    ends.write(from, to);
                    elements.write(slot.array().start(from), slot.array().start(to));
                };
            }
            default -> each(scalar(slot));
        };
    }

    private static BinaryWriter scalar(ColumnSlot slot) {
        return switch (slot.type().kind()) {
            case STRING, JSON -> BinaryWriter.asText(slot, BinaryOutput::varint);
            case AGGREGATE_FUNCTION -> BinaryWriter.asState(slot, true);
            case NOTHING -> (row, bytes) -> bytes.write('0');
            default -> FixedWidthValues.writer(slot);
        };
    }

    /** The default is always a key, and comes before the others. */
    private RangeWriter dictionary(ColumnSlot slot) {
        BinaryWriter scalar = scalar(slot);
        ColumnSlot blank = new ColumnSlot(slot.name(), slot.type());
        blank.column().append(DefaultValues.of(slot.type()));
        BinaryOutput scratch = new BinaryOutput();
        Bytes defaultKey = key(scalar(blank), 0, scratch);
        int nullKeys = slot.declared().isNullable() ? 1 : 0;
        return (from, to) -> {
            if (from == to) {
                return;
            }
            Map<Bytes, Integer> keys = new LinkedHashMap<>(Map.of(defaultKey, nullKeys));
            int[] indexes = IntStream.range(from, to)
                    .map(row -> slot.isNull(row)
                            ? 0
                            : keys.computeIfAbsent(key(scalar, row, scratch), key -> nullKeys + keys.size()))
                    .toArray();
            int keyCount = nullKeys + keys.size();
            int logWidth = keyCount <= 0xFF ? 0 : keyCount <= 0xFFFF ? 1 : 2;
            pending.littleEndian(LowCardinalityLayout.OWN_KEYS | logWidth, Long.BYTES);
            pending.littleEndian(keyCount, Long.BYTES);
            if (nullKeys > 0) {
                pending.write(defaultKey.array());
            }
            keys.keySet().forEach(key -> pending.write(key.array()));
            pending.littleEndian(indexes.length, Long.BYTES);
            Arrays.stream(indexes).forEach(index -> pending.littleEndian(index, 1 << logWidth));
        };
    }

    private static Bytes key(BinaryWriter scalar, int row, BinaryOutput scratch) {
        scratch.truncate(0);
        scalar.write(row, scratch);
        return new Bytes(scratch.toByteArray());
    }

    private RangeWriter each(BinaryWriter writer) {
        return (from, to) -> {
            for (int row = from; row < to; row++) {
                writer.write(row, pending);
            }
        };
    }

    private static RangeWriter inOrder(List<RangeWriter> parts) {
        return (from, to) -> parts.forEach(part -> part.write(from, to));
    }
}
