package dev.penstock.internal.format.nativeblock;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.JsonDocumentBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** An incoming JSON column. See {@link DynamicLayout}. */
final class JsonColumn implements NativeColumn {
    /** About what an empty document takes in memory. In the flattened layout it takes no bytes of the block. */
    private static final int EMPTY_DOCUMENT_BYTES = 64;

    private final JsonType type;
    private final NativeColumns columns;
    private final NativeColumn texts;
    private final Map<String, NativeValueReader> typed = new LinkedHashMap<>();
    private final NativeValueReader shared;
    private final Map<String, VariantColumn> listed = new LinkedHashMap<>();
    private long version;

    /** @param texts reads the documents if they come as text */
    JsonColumn(JsonType type, NativeColumns columns, NativeColumn texts) {
        this.type = type;
        this.columns = columns;
        this.texts = texts;
        type.typedPaths().forEach((path, declared) -> typed.put(path, columns.boxed(declared)));
        shared = columns.boxed(DynamicLayout.SHARED_PATHS);
    }

    @Override
    public void readPrefix(BinaryInput data) {
        version = data.littleEndianLong();
        if (version == DynamicLayout.JSON_AS_TEXT) {
            return;
        }
        if (version == DynamicLayout.JSON_V1) {
            data.varint();
        } else if (version != DynamicLayout.V2 && version != DynamicLayout.FLATTENED) {
            throw NativeColumns.unknownVersion(type, version);
        }
        listed.clear();
        for (String path : columns.readNames(data, InvalidUtf8Escapes::toText)) {
            if (listed.put(path, new VariantColumn(type.dynamic(), columns)) != null) {
                throw new DataException(
                        INCORRECT_DATA, "A JSON column lists the path " + Ascii.excerpt(path) + " twice");
            }
        }
        columns.readPrefixes(typed.values(), data);
        listed.values().forEach(path -> path.readPrefix(data));
    }

    @Override
    public void locate(BinaryInput data, int count) {
        if (version == DynamicLayout.JSON_AS_TEXT) {
            texts.locate(data, count);
            return;
        }
        typed.values().forEach(path -> path.column().locate(data, count));
        listed.values().forEach(path -> path.locate(data, count));
        if (version != DynamicLayout.FLATTENED) {
            shared.column().locate(data, count);
        }
    }

    @Override
    public IntConsumer reader(ColumnSlot target, RowSlots destination) {
        IntConsumer fromText = texts.reader(target, destination);
        Consumer<Object> converter = NativeConversions.fromBoxed(type, target, destination);
        return row -> {
            if (version == DynamicLayout.JSON_AS_TEXT) {
                fromText.accept(row);
            } else {
                converter.accept(document(row, destination));
            }
        };
    }

    private List<Bytes> document(int row, RowSlots destination) {
        if (version == DynamicLayout.FLATTENED && listed.isEmpty()) {
            columns.countRepeated(EMPTY_DOCUMENT_BYTES);
        }
        JsonDocumentBuilder document = columns.newDocument(type);
        typed.forEach((path, values) -> {
            columns.countRepeated(path.length());
            document.addTyped(path, values.type(), values.get(row, destination));
        });
        listed.forEach((path, values) -> {
            Bytes value = values.get(row, destination);
            if (value.length() > 0) {
                columns.countRepeated(path.length());
                document.add(path, value);
            }
        });
        if (version != DynamicLayout.FLATTENED) {
            for (Object entry : (List<?>) requireNonNull(shared.get(row, destination))) {
                List<?> pair = (List<?>) entry;
                document.add(InvalidUtf8Escapes.toText((Bytes) pair.get(0)), columns.readShared((Bytes) pair.get(1)));
            }
        }
        return document.build();
    }
}
