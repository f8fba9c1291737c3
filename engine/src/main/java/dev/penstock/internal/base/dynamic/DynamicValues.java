package dev.penstock.internal.base.dynamic;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stored text of a Dynamic or a Variant. NULL is the empty text. Any other value is a header that names its type, and
 * then its content. Equal values of one type have equal text.
 *
 * <pre>
 * header   a letter for a common type; or "(", the {@linkplain TypeSerializer type's code} in hex, and ")"
 * content  a number in decimal, a string as it is, the elements of a container as {@link LengthPrefixedStrings},
 *          or the buckets of a document back to back; all of it with {@link ControlEscapes}
 * </pre>
 */
public final class DynamicValues {
    public static final Bytes NULL = Bytes.EMPTY;

    /** Stored values contain the letters, from a on, so this list may never change. */
    private static final List<Type> LETTERED = List.of(
            SimpleType.STRING,
            IntegerType.INT64,
            IntegerType.UINT64,
            FloatType.FLOAT64,
            SimpleType.BOOL,
            SimpleType.DATE,
            new DateTimeType(null),
            new DateTime64Type(9, null),
            new ArrayType(SimpleType.STRING.nullable()),
            new ArrayType(IntegerType.INT64.nullable()),
            new ArrayType(FloatType.FLOAT64.nullable()),
            new ArrayType(DynamicType.DYNAMIC),
            new ArrayType(JsonType.JSON.nested()),
            IntegerType.INT8,
            IntegerType.INT16,
            IntegerType.INT32,
            IntegerType.UINT8,
            IntegerType.UINT16,
            IntegerType.UINT32,
            FloatType.FLOAT32,
            SimpleType.UUID,
            new DateTime64Type(3, null));

    private static final int MOST_CACHED_TYPES = 1000;

    private static final LoadingCache<Type, Bytes> HEADERS = CacheBuilder.newBuilder()
            .maximumSize(MOST_CACHED_TYPES)
            .build(CacheLoader.from(type -> Bytes.of(
                    "(" + HexFormat.of().formatHex(TypeSerializer.encode(type).array()) + ")")));

    private static final LoadingCache<String, Type> TYPES = CacheBuilder.newBuilder()
            .maximumSize(MOST_CACHED_TYPES)
            .build(CacheLoader.from(
                    hex -> TypeSerializer.decode(new Bytes(HexFormat.of().parseHex(hex)))));

    private static final List<Bytes> LETTERS = IntStream.range(0, LETTERED.size())
            .mapToObj(i -> new Bytes(new byte[] {(byte) ('a' + i)}))
            .toList();

    private DynamicValues() {}

    /** What every value of a type starts with, and no other does. */
    public static Bytes header(Type type) {
        int letter = LETTERED.indexOf(type);
        try {
            return letter >= 0 ? LETTERS.get(letter) : HEADERS.getUnchecked(type);
        } catch (UncheckedExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw e;
        }
    }

    /** Takes a value that is boxed as {@link Column} describes. The wrappers of its type are dropped. */
    public static Bytes of(Type type, @Nullable Object value) {
        Type bare = type.bare();
        if (value == null || bare == SimpleType.NOTHING) {
            return NULL;
        }
        if (bare.isDynamic()) {
            return (Bytes) value;
        }
        byte[] header = header(bare).array();
        byte[] content = ControlEscapes.escape(content(bare, value).array());
        byte[] text = Arrays.copyOf(header, header.length + content.length);
        System.arraycopy(content, 0, text, header.length, content.length);
        return new Bytes(text);
    }

    /** As {@link #of}, for each row of a column that has no NULLs. The type is bare. */
    public static BytesColumn allOf(Type type, Column values) {
        Bytes header = header(type);
        return BytesColumn.of(values.size(), (row, text) -> {
            text.write(header);
            writeContent(type, values, row, text);
        });
    }

    /** Writes what follows the header, and does not end the value. */
    static void writeContent(Type type, Column values, int row, BytesColumn text) {
        if (values instanceof BytesColumn strings) {
            ControlEscapes.escape(strings.data(), strings.start(row), strings.end(row), text);
        } else if (values instanceof LongColumn numbers) {
            text.writeAscii(Long.toString(numbers.getLong(row)));
        } else {
            byte[] content = content(type, requireNonNull(values.get(row))).array();
            ControlEscapes.escape(content, 0, content.length, text);
        }
    }

    /** The type of a row that is not NULL. */
    public static Type typeAt(BytesColumn values, int row) {
        return type(values.data(), values.start(row));
    }

    public static Type typeOf(Bytes value) {
        return type(value.array(), 0);
    }

    private static Type type(byte[] text, int from) {
        return text[from] == '('
                ? TYPES.getUnchecked(new String(text, from + 1, headerEnd(text, from) - from - 2, US_ASCII))
                : LETTERED.get(text[from] - 'a');
    }

    private static int headerEnd(byte[] text, int from) {
        int at = from;
        while (text[from] == '(' && text[at] != ')') {
            at++;
        }
        return at + 1;
    }

    /** Adds the content of a value of the given type to a column of that type. */
    public static void read(Type type, byte[] text, int from, int to, Column column) {
        int start = headerEnd(text, from);
        if (column instanceof BytesColumn strings) {
            ControlEscapes.unescape(text, start, to, strings);
        } else if (column instanceof LongColumn numbers) {
            numbers.add(readLong(text, from, to));
        } else {
            column.append(boxed(type, new Bytes(ControlEscapes.unescape(text, start, to))));
        }
    }

    /** The content of a value whose type has a {@link LongColumn}. */
    public static long readLong(byte[] text, int from, int to) {
        int start = headerEnd(text, from);
        boolean isNegative = text[start] == '-';
        long number = 0;
        for (int at = isNegative ? start + 1 : start; at < to; at++) {
            number = 10 * number + text[at] - '0';
        }
        return isNegative ? -number : number;
    }

    /** A column of one row with the content of a value of the given type. */
    public static Column unpack(Type type, Bytes value) {
        Column column = Column.of(type);
        read(type, value.array(), 0, value.length(), column);
        return column;
    }

    private static Bytes content(Type type, Object value) {
        if (value instanceof Bytes text) {
            return text;
        }
        if (!(value instanceof List<?> elements)) {
            return Bytes.of(value.toString());
        }
        if (type instanceof JsonType) {
            ByteArrayOutputStream buckets = new ByteArrayOutputStream();
            elements.forEach(bucket -> buckets.writeBytes(((Bytes) bucket).array()));
            return new Bytes(buckets.toByteArray());
        }
        List<@Nullable Bytes> contents = new ArrayList<>();
        for (Object element : elements) {
            contents.add(element == null ? null : content(elementType(type, contents.size()), element));
        }
        return new Bytes(LengthPrefixedStrings.join(contents));
    }

    private static Object boxed(Type type, Bytes content) {
        if (type instanceof JsonType) {
            SortedMap<String, Bytes> paths = new TreeMap<>();
            JsonBuckets.collect(content.array(), 0, content.length(), paths);
            return JsonBuckets.of(paths);
        }
        if (type.isContainer()) {
            List<@Nullable Object> elements = new ArrayList<>();
            for (Bytes element : LengthPrefixedStrings.split(content.array())) {
                elements.add(element == null ? null : boxed(elementType(type, elements.size()), element));
            }
            return elements;
        }
        Object example = DefaultValues.of(type);
        if (example instanceof Long) {
            return Long.valueOf(content.toString());
        }
        if (example instanceof Double) {
            return Double.valueOf(content.toString());
        }
        return example instanceof BigInteger ? new BigInteger(content.toString()) : content;
    }

    static Type elementType(Type container, int index) {
        return (container instanceof TupleType tuple ? tuple.elements().get(index) : Types.element(container)).bare();
    }
}
