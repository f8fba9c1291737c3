package dev.penstock.internal.format.text;

import com.google.common.base.Splitter;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.type.JsonType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Prints a value of the JSON type: its paths in order, with an object for each part before a dot. */
final class JsonDocumentPrinter implements ValuePrinter {
    private final JsonType type;
    private final JsonPrinters printers;
    private final int depth;

    /** By the depth of the value's line. */
    private final Map<Integer, DynamicPrinters> values = new ConcurrentHashMap<>();

    /** The depth is as {@link JsonPrinters#of} takes it. */
    JsonDocumentPrinter(JsonType type, JsonPrinters printers, int depth) {
        this.type = type;
        this.printers = printers;
        this.depth = depth;
    }

    @Override
    public void print(Column column, int row, BytesColumn output) {
        List<String> open = new ArrayList<>();
        boolean isFirst = true;
        output.writeAscii("{");
        for (Map.Entry<String, Bytes> path :
                JsonBuckets.allPaths(type, column, row).entrySet()) {
            List<String> keys = Splitter.on('.').splitToList(path.getKey());
            int shared = 0;
            while (shared < Math.min(open.size(), keys.size() - 1)
                    && open.get(shared).equals(keys.get(shared))) {
                shared++;
            }
            close(open, shared, output);
            output.writeAscii(isFirst ? "" : ",");
            isFirst = false;
            for (String key : keys.subList(shared, keys.size() - 1)) {
                writeKey(key, open.size(), output);
                output.writeAscii("{");
                open.add(key);
            }
            writeKey(keys.get(keys.size() - 1), open.size(), output);
            values.computeIfAbsent(
                            depthAt(open.size() + 1),
                            own -> new DynamicPrinters("null", each -> printers.of(each, own)))
                    .print(path.getValue(), output);
        }
        close(open, 0, output);
        output.writeAscii((isFirst && depth != JsonPrinters.FLAT ? "\n" : "") + JsonPrinters.lineStart(depth) + "}");
    }

    private void close(List<String> open, int kept, BytesColumn output) {
        while (open.size() > kept) {
            output.writeAscii(JsonPrinters.lineStart(depthAt(open.size())) + "}");
            open.remove(open.size() - 1);
        }
    }

    private void writeKey(String key, int level, BytesColumn output) {
        byte[] bytes = InvalidUtf8Escapes.fromText(key).array();
        output.writeAscii(JsonPrinters.lineStart(depthAt(level + 1)));
        printers.writeString(bytes, 0, bytes.length, output);
        output.writeAscii(JsonPrinters.colon(depth));
    }

    /** A key may hold any number of dots, so the indent stops growing where objects cannot nest further. */
    private int depthAt(int level) {
        return depth == JsonPrinters.FLAT ? JsonPrinters.FLAT : depth + Math.min(level, UntypedValue.MAXIMUM_DEPTH);
    }
}
