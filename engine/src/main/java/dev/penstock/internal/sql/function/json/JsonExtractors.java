package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.DynamicReaders;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.sql.function.json.JsonValue.Form;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts JSON values to ClickHouse's types. */
final class JsonExtractors {
    /** What an extractor gives for a value that its type cannot take. */
    static final Object UNFIT = new Object();

    private static final Pattern WHOLE_NUMBER = Pattern.compile("[-+]?\\d{1,20}");
    private static final Function<Bytes, Object> FLOATS = parser(FLOAT64);

    interface Extractor {
        /** The value boxed as {@link Column} describes, or {@link #UNFIT}. */
        @Nullable
        Object extract(JsonValue value);

        /** Returns false, and adds nothing, if the value does not fit. */
        default boolean addTo(Column results, JsonValue value) {
            Object extracted = extract(value);
            if (extracted != UNFIT) {
                results.append(extracted);
            }
            return extracted != UNFIT;
        }
    }

    /** Copies a string straight from the document to the column. */
    private static final class StringExtractor implements Extractor {
        @Override
        public Object extract(JsonValue value) {
            return value.form() == Form.NULL ? UNFIT : JsonMinifier.RAW.unquoted(value);
        }

        @Override
        public boolean addTo(Column results, JsonValue value) {
            if (value.form() != Form.STRING) {
                return Extractor.super.addTo(results, value);
            }
            value.writeString((BytesColumn) results);
            ((BytesColumn) results).endValue();
            return true;
        }
    }

    private JsonExtractors() {}

    static Extractor of(Type type) {
        return switch (type.kind()) {
            case BOOL -> value -> integer(UINT8, value) instanceof Long number ? (Object) Math.min(number, 1) : UNFIT;
            case INTEGER -> value -> integer((IntegerType) type, value);
            case WIDE_INTEGER -> {
                Function<Bytes, Object> parser = parser(type);
                yield value -> value.form() == Form.NULL ? UNFIT : parser.apply(wholePart(value));
            }
            case FIXED_STRING -> {
                Function<Bytes, Object> parser = parser(type);
                yield value -> value.form() == Form.NULL ? UNFIT : parser.apply(JsonMinifier.RAW.unquoted(value));
            }
            case FLOAT -> JsonExtractors::floating;
            case DECIMAL, WIDE_DECIMAL -> decimal((DecimalType) type);
            case STRING -> new StringExtractor();
            case UUID, IPV4, IPV6 -> fromString(parser(type), value -> UNFIT);
            case DATE, DATE32 -> {
                Function<Bytes, Object> parser = parser(type);
                yield fromString(
                        text -> text.length() > "2000-01-01".length() ? UNFIT : parser.apply(text), value -> UNFIT);
            }
            case ENUM -> enumeration((EnumType) type);
            case DATE_TIME, DATE_TIME64 -> time(type);
            case JSON, DYNAMIC, VARIANT -> {
                Function<Bytes, Object> parser =
                        parser(DynamicReaders.jsonText(type, new Settings(FormatSettings.TABLE)), type);
                yield value -> parser.apply(JsonMinifier.RAW.write(value));
            }
            case AGGREGATE_FUNCTION -> throw ((AggregateFunctionType) type).noTextFormError();
            case LOW_CARDINALITY, SIMPLE_AGGREGATE -> of(type.withoutLowCardinality());
            case NULLABLE -> {
                Extractor inner = of(type.bare());
                yield value -> value.form() == Form.NULL ? null : inner.extract(value);
            }
            case ARRAY -> array(((ArrayType) type).element());
            case MAP -> map((MapType) type);
            case TUPLE -> tuple((TupleType) type);
            case NOTHING, INTERVAL -> throw unsupported(type);
        };
    }

    static Object integer(IntegerType type, JsonValue value) {
        return switch (value.form()) {
            case BOOL -> (Object) (value.isTrue() ? 1L : 0L);
            case INT64 -> {
                long number = value.integer();
                yield type.wrap(number) == number && (type.signed() || number >= 0) ? (Object) number : UNFIT;
            }
            case UINT64 -> type == UINT64 ? (Object) value.integer() : UNFIT;
            case DOUBLE -> value.wideInteger() == null ? truncated(type, value.floating()) : UNFIT;
            case STRING -> {
                Bytes text = value.string();
                if (WHOLE_NUMBER.matcher(text.toString()).matches()) {
                    BigInteger number = new BigInteger(text.toString());
                    yield type.holds(number) ? (Object) number.longValue() : UNFIT;
                }
                yield FLOATS.apply(text) instanceof Double number ? truncated(type, number) : UNFIT;
            }
            case NULL, ARRAY, OBJECT -> UNFIT;
        };
    }

    /** The text of a value, without the fraction if it is a float. */
    private static Bytes wholePart(JsonValue value) {
        return value.form() == Form.DOUBLE && value.wideInteger() == null && Double.isFinite(value.floating())
                ? Bytes.of(new BigDecimal(value.floating()).toBigInteger().toString())
                : JsonMinifier.RAW.unquoted(value);
    }

    static Object floating(JsonValue value) {
        return switch (value.form()) {
            case BOOL -> (Object) (value.isTrue() ? 1.0 : 0.0);
            case INT64 -> (Object) (double) value.integer();
            case UINT64, DOUBLE -> (Object) value.floating();
            case STRING -> FLOATS.apply(value.string());
            case NULL, ARRAY, OBJECT -> UNFIT;
        };
    }

    private static Object truncated(IntegerType type, double number) {
        if (!Double.isFinite(number)) {
            return UNFIT;
        }
        BigDecimal exact = new BigDecimal(number);
        return type.holds(exact.setScale(0, RoundingMode.UP).toBigInteger()) ? (Object) exact.longValue() : UNFIT;
    }

    private static Extractor decimal(DecimalType type) {
        DecimalType stored = new DecimalType(type.storagePrecision(), type.scale());
        return fromString(parser(stored), value -> switch (value.form()) {
            case INT64, UINT64, DOUBLE -> {
                BigDecimal number = new BigDecimal(JsonMinifier.RAW.write(value).toString())
                        .setScale(type.scale(), RoundingMode.DOWN);
                if (number.precision() > stored.precision()) {
                    throw new DataException(DECIMAL_OVERFLOW, "A JSON number is too large for " + type);
                }
                yield UnscaledValues.box(type, number.unscaledValue());
            }
            default -> UNFIT;
        });
    }

    private static Extractor enumeration(EnumType type) {
        Map<Object, Object> values = new HashMap<>();
        for (EnumType.Element element : type.elements()) {
            values.put(Bytes.of(element.name()), (long) element.value());
            values.put((long) element.value(), (long) element.value());
        }
        return fromString(
                name -> values.getOrDefault(name, UNFIT),
                value -> value.form() == Form.INT64 ? values.getOrDefault(value.integer(), UNFIT) : UNFIT);
    }

    /** A whole number counts ticks, while one with a fraction counts seconds. */
    private static Extractor time(Type type) {
        Function<Bytes, Object> parser = parser(ValueParsers.forBestEffort(type, false, InstantSource.system()), type);
        if (type.kind() == TypeKind.DATE_TIME) {
            return fromString(
                    parser,
                    value -> value.form() == Form.UINT64 || (value.form() == Form.INT64 && value.integer() >= 0)
                            ? (Object) (long)
                                    Math.min(value.floating(), UINT32.maximum().doubleValue())
                            : UNFIT);
        }
        long ticksPerSecond = ((ZonedType) type).ticksPerSecond();
        // DuckDB holds microseconds at the least, and its largest count stands for infinity.
        long limit = Long.MAX_VALUE / Math.max(1, 1_000_000 / ticksPerSecond) - 1;
        LongUnaryOperator held = ticks -> Math.max(-limit / 2, Math.min(ticks, limit));
        return fromString(parser, value -> switch (value.form()) {
            case INT64 -> (Object) held.applyAsLong(value.integer());
            case DOUBLE -> (Object) held.applyAsLong((long) (value.floating() * ticksPerSecond));
            default -> UNFIT;
        });
    }

    /** An array of which no element fits is itself unfit. */
    private static Extractor array(Type element) {
        Extractor extractor = of(element);
        Object fallback = DefaultValues.of(element);
        return value -> {
            if (value.form() != Form.ARRAY) {
                return UNFIT;
            }
            List<@Nullable Object> elements = new ArrayList<>();
            value.children().forEach(child -> elements.add(extractor.extract(child)));
            return elements.isEmpty() ? elements : completed(elements, index -> fallback);
        };
    }

    private static Extractor map(MapType type) {
        if (type.key().bare() != SimpleType.STRING) {
            throw unsupported(type);
        }
        Extractor extractor = of(type.value());
        Object fallback = DefaultValues.of(type.value());
        return value -> value.form() != Form.OBJECT
                ? UNFIT
                : value.children().stream()
                        .map(child -> Arrays.asList(child.key(), orElse(extractor.extract(child), fallback)))
                        .toList();
    }

    /** Elements are found by name if both sides have names, and otherwise by position. */
    private static Extractor tuple(TupleType type) {
        List<Extractor> extractors =
                type.elements().stream().map(JsonExtractors::of).toList();
        List<Bytes> names = type.names().stream().map(Bytes::of).toList();
        return value -> {
            boolean byName = type.isNamed() && value.form() == Form.OBJECT;
            List<@Nullable Object> elements = new ArrayList<>(Collections.nCopies(extractors.size(), UNFIT));
            List<JsonValue> children = value.children();
            for (int i = 0; i < children.size(); i++) {
                int index = byName ? names.indexOf(children.get(i).key()) : i;
                if (index >= 0 && index < elements.size() && elements.get(index) == UNFIT) {
                    elements.set(index, extractors.get(index).extract(children.get(i)));
                }
            }
            return completed(elements, index -> DefaultValues.of(type.elements().get(index)));
        };
    }

    private static Object completed(List<@Nullable Object> elements, IntFunction<@Nullable Object> defaults) {
        if (elements.stream().allMatch(element -> element == UNFIT)) {
            return UNFIT;
        }
        for (int i = 0; i < elements.size(); i++) {
            elements.set(i, orElse(elements.get(i), defaults.apply(i)));
        }
        return elements;
    }

    static @Nullable Object orElse(@Nullable Object extracted, @Nullable Object fallback) {
        return extracted == UNFIT ? fallback : extracted;
    }

    private static Extractor fromString(Function<Bytes, Object> parser, Extractor otherwise) {
        return value -> value.form() == Form.STRING ? parser.apply(value.string()) : otherwise.extract(value);
    }

    private static Function<Bytes, Object> parser(Type type) {
        return parser(ValueParsers.forCast(type), type);
    }

    private static Function<Bytes, Object> parser(ValueParser parser, Type type) {
        return text -> {
            if (text.length() == 0 && !type.isText()) {
                return UNFIT;
            }
            try {
                return requireNonNull(parser.parseBoxed(type, text));
            } catch (DataException e) {
                return UNFIT;
            }
        };
    }

    private static PenstockException unsupported(Type type) {
        return new PenstockException(ILLEGAL_TYPE_OF_ARGUMENT, "JSON cannot be extracted as " + type);
    }
}
