package dev.penstock.internal.base.dynamic;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.Type;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a document: {@link JsonType#BUCKETS} strings. A path lies in the bucket that its CRC-32 selects, as
 * the byte 1, the path, the byte 2 and its {@linkplain DynamicValues value}. A bucket's paths are sorted, so equal
 * documents have equal buckets. A path whose value is NULL, or the default of its declared type, is left out.
 */
public final class JsonBuckets {
    private static final byte BEFORE_PATH = 1;
    private static final byte BEFORE_VALUE = 2;

    private JsonBuckets() {}

    /** Counts from 0. */
    public static int bucketOf(String path) {
        return bucketOf(spelling(path));
    }

    private static int bucketOf(byte[] path) {
        CRC32 checksum = new CRC32();
        checksum.update(path);
        return (int) (checksum.getValue() % JsonType.BUCKETS);
    }

    /** The bytes that precede the value of a path in its bucket, and occur nowhere else. */
    public static Bytes marker(String path) {
        return new Bytes(com.google.common.primitives.Bytes.concat(
                new byte[] {BEFORE_PATH}, spelling(path), new byte[] {BEFORE_VALUE}));
    }

    /** Where the value that starts at a position ends, in a bucket that ends at another. */
    public static int valueEnd(byte[] bucket, int from, int to) {
        int at = from;
        while (at < to && bucket[at] != BEFORE_PATH) {
            at++;
        }
        return at;
    }

    private static byte[] spelling(String path) {
        return ControlEscapes.escape(InvalidUtf8Escapes.fromText(path).array());
    }

    /** A document, boxed as {@link Column} describes. */
    public static List<Bytes> of(SortedMap<String, Bytes> paths) {
        Bytes[] buckets = new Bytes[JsonType.BUCKETS];
        Arrays.fill(buckets, Bytes.EMPTY);
        @Nullable ByteArrayOutputStream[] filled = new ByteArrayOutputStream[JsonType.BUCKETS];
        paths.forEach((path, value) -> {
            byte[] spelling = spelling(path);
            int index = bucketOf(spelling);
            ByteArrayOutputStream bucket = filled[index];
            if (bucket == null) {
                bucket = new ByteArrayOutputStream(spelling.length + value.length() + 2);
                filled[index] = bucket;
            }
            bucket.write(BEFORE_PATH);
            bucket.writeBytes(spelling);
            bucket.write(BEFORE_VALUE);
            bucket.writeBytes(value.array());
        });
        for (int i = 0; i < buckets.length; i++) {
            ByteArrayOutputStream bucket = filled[i];
            if (bucket != null) {
                buckets[i] = new Bytes(bucket.toByteArray());
            }
        }
        return Arrays.asList(buckets);
    }

    /** The stored paths of a row, with their values. */
    public static SortedMap<String, Bytes> paths(Column documents, int row) {
        SortedMap<String, Bytes> paths = new TreeMap<>();
        for (Column element : ((TupleColumn) documents).elements()) {
            BytesColumn bucket = (BytesColumn) element;
            collect(bucket.data(), bucket.start(row), bucket.end(row), paths);
        }
        return paths;
    }

    /** As {@link #paths}, and also the typed paths that have their default. */
    public static SortedMap<String, Bytes> allPaths(JsonType type, Column documents, int row) {
        SortedMap<String, Bytes> paths = paths(documents, row);
        type.typedPaths()
                .forEach((path, declared) ->
                        paths.computeIfAbsent(path, unused -> DynamicValues.of(declared, DefaultValues.of(declared))));
        return paths;
    }

    /** The declared type of one of a document's paths, or else the type of its value. */
    public static Type typeAt(JsonType type, String path, Bytes value) {
        Type declared = type.typedPaths().get(path);
        return declared == null ? DynamicValues.typeOf(value) : declared;
    }

    /** Where in a range of a bucket a further path belongs. */
    static int placeOf(String path, byte[] bucket, int from, int to) {
        int at = from;
        while (at < to && pathAt(bucket, at).compareTo(path) < 0) {
            at = valueEnd(bucket, at + 1, to);
        }
        return at;
    }

    static void collect(byte[] bucket, int from, int to, Map<String, Bytes> paths) {
        for (int at = from; at < to; ) {
            int start = pathEnd(bucket, at) + 1;
            int end = valueEnd(bucket, start, to);
            paths.put(pathAt(bucket, at), new Bytes(Arrays.copyOfRange(bucket, start, end)));
            at = end;
        }
    }

    private static String pathAt(byte[] bucket, int marker) {
        return InvalidUtf8Escapes.toText(
                new Bytes(ControlEscapes.unescape(bucket, marker + 1, pathEnd(bucket, marker))));
    }

    private static int pathEnd(byte[] bucket, int marker) {
        int at = marker;
        while (bucket[at] != BEFORE_VALUE) {
            at++;
        }
        return at;
    }
}
