package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Creates the {@link NativeWriter} that knows the Native layout of each type. */
final class NativeWriters {
    private final BinaryOutput output;
    private final boolean jsonIsText;
    private final DynamicWriters dynamic;

    NativeWriters(BinaryOutput output, Settings settings) {
        this.output = output;
        jsonIsText = settings.get(FormatSettings.NATIVE_WRITE_JSON_AS_STRING);
        dynamic = new DynamicWriters(output, settings, this::of);
    }

    NativeWriter of(ColumnSlot slot) {
        if (LowCardinalityLayout.isUsedBy(slot.declared())) {
            return dictionary(slot);
        }
        NativeWriter values = present(slot);
        return slot.declared().isNullable()
                ? inOrder(List.of(each((row, bytes) -> bytes.write(slot.isNull(row) ? 1 : 0)), values))
                : values;
    }

    private NativeWriter present(ColumnSlot slot) {
        return switch (slot.type().kind()) {
            case TUPLE -> inOrder(slot.tupleElements().stream().map(this::of).toList());
            case ARRAY, MAP -> {
                NativeWriter elements = of(slot.element());
                yield inOrder(List.of(
                        each((row, bytes) -> bytes.littleEndian(slot.array().end(row), Long.BYTES)),
                        (from, to) -> elements.begin(
                                slot.array().start(from), slot.array().start(to))));
            }
            case DYNAMIC, VARIANT -> dynamic.variant(slot);
            case JSON -> jsonIsText ? versioned(DynamicLayout.JSON_AS_TEXT, each(scalar(slot))) : dynamic.json(slot);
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
    private NativeWriter dictionary(ColumnSlot slot) {
        BinaryWriter scalar = scalar(slot);
        ColumnSlot blank = new ColumnSlot(slot.name(), slot.type());
        blank.column().append(DefaultValues.of(slot.type()));
        BinaryOutput scratch = new BinaryOutput();
        Bytes defaultKey = key(scalar(blank), 0, scratch);
        int nullKeys = slot.declared().isNullable() ? 1 : 0;
        return versioned(LowCardinalityLayout.VERSION, (from, to) -> () -> {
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
            output.littleEndian(LowCardinalityLayout.OWN_KEYS | logWidth, Long.BYTES);
            output.littleEndian(keyCount, Long.BYTES);
            if (nullKeys > 0) {
                output.write(defaultKey.array());
            }
            keys.keySet().forEach(key -> output.write(key.array()));
            output.littleEndian(indexes.length, Long.BYTES);
            Arrays.stream(indexes).forEach(index -> output.littleEndian(index, 1 << logWidth));
        });
    }

    private static Bytes key(BinaryWriter scalar, int row, BinaryOutput scratch) {
        scratch.truncate(0);
        scalar.write(row, scratch);
        return new Bytes(scratch.toByteArray());
    }

    private NativeWriter versioned(long version, NativeWriter values) {
        return (from, to) -> {
            output.littleEndian(version, Long.BYTES);
            return values.begin(from, to);
        };
    }

    private NativeWriter each(BinaryWriter writer) {
        return (from, to) -> () -> {
            for (int row = from; row < to; row++) {
                writer.write(row, output);
            }
        };
    }

    private static NativeWriter inOrder(List<NativeWriter> parts) {
        return (from, to) -> NativeWriter.inOrder(
                parts.stream().map(part -> part.begin(from, to)).toList());
    }
}
