package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.format.binary.ValueCodecs;
import dev.penstock.spi.ErrorCode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * ClickHouse's bytes for the state of each aggregate function, without combinators and Nullable arguments.
 *
 * @param isNative whether the bytes are in Native, where the version of a {@code sumMap} state depends on the client
 */
record FunctionStateCodecs(boolean isNative) {
    /** In place of a string's length, this says that there is no string. */
    private static final byte[] NO_STRING = {-1, -1, -1, -1};

    private static final int DECIMAL128_PRECISION = 38;

    /** Empty if the state has no codec. */
    Optional<ValueCodec> of(AggregateCall call, Type layout) {
        if (call.name().equals("count")) {
            return Optional.of(ValueCodecs.VARINT);
        }
        String name = call.name().replaceFirst("^quantiles", "quantile");
        if (layout == STRING) {
            return ofSketch(name, call);
        }
        Type type = call.type(0);
        boolean isSingle = call.types().size() == 1;
        return switch (name) {
            case "sum", "sumWithOverflow", "deltaSum", "deltaSumTimestamp" ->
                Optional.of(ValueCodecs.rowBinary(layout));
            case "avg", "sumCount" -> onlyIf(type.isNumber(), () -> fraction(layout));
            case "avgWeighted" ->
                onlyIf(call.types().stream().noneMatch(DecimalType.class::isInstance), () -> fraction(layout));
            case "varPop", "varSamp", "stddevPop", "stddevSamp" ->
                onlyIf(type.isInteger() || type == FLOAT64, () -> ValueCodecs.rowBinary(layout));
            case "min", "max", "any", "anyLast" -> Optional.of(chosen(type));
            case "argMin", "argMax" -> Optional.of(chosenByKey(type, call.type(1)));
            case "groupBitOr", "groupBitXor", "groupBitAnd" ->
                Optional.of(bits(IntegerType.of(type), name.endsWith("And") ? -1 : 0));
            case "groupArray" -> Optional.of(ValueCodecs.array(element(type)));
            case "groupUniqArray" -> onlyIf(type.kind() != TypeKind.ARRAY, () -> set(type, element(type)));
            // For other types ClickHouse keeps hashes, from which the values cannot be had.
            case "uniqExact" ->
                onlyIf(
                        isSingle && (isPlain(type) || type.isDate() || type == SimpleType.UUID),
                        () -> set(type, ValueCodecs.rowBinary(type)));
            case "quantileExact",
                    "quantileExactLow",
                    "quantileExactHigh",
                    "quantileExactInclusive",
                    "quantileExactExclusive" ->
                Optional.of(sorted(ValueCodecs.array(ValueCodecs.rowBinary(type)), order(type)));
            case "quantileExactWeighted", "quantileExactWeightedInterpolated", "quantileInterpolatedWeighted" ->
                Optional.of(entries(type, ValueCodecs.rowBinary(type), ValueCodecs.WORD));
            case "sumMappedArrays", "sumMapWithOverflow", "minMappedArrays", "maxMappedArrays" ->
                mappedArrays(call, layout);
            default -> Optional.empty();
        };
    }

    private static Optional<ValueCodec> ofSketch(String name, AggregateCall call) {
        Type type = call.type(0);
        Type packed = SketchTerms.packed(call);
        return switch (name) {
            case "uniq" -> Optional.of(SketchCodecs.uniq());
            case "uniqHLL12" -> onlyIf(packed.kind() != TypeKind.WIDE_INTEGER, () -> SketchCodecs.uniqHll12(packed));
            case "uniqCombined" ->
                Optional.of(SketchCodecs.uniqCombined(packed, UniqAggregates.precision(call), Integer.SIZE));
            case "uniqCombined64" ->
                Optional.of(SketchCodecs.uniqCombined(packed, UniqAggregates.precision(call), Long.SIZE));
            case "quantile" -> onlyIf(FixedWidthValues.width(type) <= Long.BYTES, () -> SketchCodecs.reservoir(type));
            case "quantileTDigest", "quantileTDigestWeighted" -> Optional.of(SketchCodecs.digest());
            case "quantileTiming", "quantileTimingWeighted" -> Optional.of(SketchCodecs.timings());
            case "quantileDD" -> Optional.of(SketchCodecs.logarithmicBins(QuantileAggregates.accuracy(call)));
            case "histogram" -> Optional.of(SketchCodecs.histogram(DistributionAggregates.binCount(call)));
            case "exponentialMovingAverage" -> Optional.of(SketchCodecs.decayingSum(SeriesAggregates.decay(call)));
            case "topK", "topKWeighted", "approx_top_k", "approx_top_sum" ->
                Optional.of(SketchCodecs.top(
                        type, element(type), TopAggregates.kernel(call).empty()));
            case "groupBitmap" -> Optional.of(SketchCodecs.bitmap(IntegerType.of(type)));
            default -> Optional.empty();
        };
    }

    private static Optional<ValueCodec> onlyIf(boolean isSupported, Supplier<ValueCodec> codec) {
        return isSupported ? Optional.of(codec.get()) : Optional.empty();
    }

    /** A sum, and the count or the weight that divides it. */
    private static ValueCodec fraction(Type layout) {
        List<Type> parts = ((TupleType) layout).elements();
        return ValueCodecs.tuple(List.of(
                ValueCodecs.rowBinary(parts.get(0)),
                parts.get(1) == UINT64 ? ValueCodecs.VARINT : ValueCodecs.rowBinary(parts.get(1))));
    }

    /** An array of one value or none. */
    private static ValueCodec chosen(Type type) {
        if (type != STRING) {
            return ValueCodecs.optional(ValueCodecs.rowBinary(type));
        }
        ValueCodec text = ValueCodecs.terminated(Integer.BYTES);
        return new ValueCodec(
                input -> input.take(NO_STRING) ? List.of() : List.of(text.read(input)), (values, output) -> {
                    if (((List<?>) values).isEmpty()) {
                        output.write(NO_STRING);
                    } else {
                        text.write(((List<?>) values).get(0), output);
                    }
                });
    }

    /** ClickHouse has the value and then the key, each with its own flag. The layout is one entry or none. */
    private static ValueCodec chosenByKey(Type valueType, Type keyType) {
        return ValueCodecs.tuple(List.of(chosen(valueType), chosen(keyType)))
                .mapped(
                        pair -> {
                            List<?> value = (List<?>) field(pair, 0);
                            List<?> key = (List<?>) field(pair, 1);
                            if (value.size() != key.size()) {
                                throw ValueCodec.damaged("has only one of its value and its key");
                            }
                            return key.isEmpty() ? key : List.of(List.of(key.get(0), value.get(0)));
                        },
                        entries -> Stream.of(1, 0)
                                .map(index -> ((List<?>) entries)
                                        .stream()
                                                .map(entry -> field(entry, index))
                                                .toList())
                                .toList());
    }

    private static ValueCodec bits(IntegerType type, long neutral) {
        return ValueCodecs.rowBinary(type)
                .mapped(
                        bits -> List.of(bits),
                        state -> ((List<?>) state).isEmpty() ? (Object) type.wrap(neutral) : field(state, 0));
    }

    /** The types whose values ClickHouse's collections hold as numbers. They hold all others as strings of bytes. */
    private static boolean isPlain(Type type) {
        return switch (type.kind()) {
            case BOOL, INTEGER, WIDE_INTEGER, FLOAT, ENUM, DATE, DATE_TIME, IPV4 -> true;
            default -> false;
        };
    }

    private static ValueCodec element(Type type) {
        return isPlain(type) || type == STRING
                ? ValueCodecs.rowBinary(type)
                : ValueCodecs.sized(ValueCodecs.inMemory(type));
    }

    private static ValueCodec set(Type type, ValueCodec element) {
        return sorted(
                ValueCodecs.array(element)
                        .mapped(values -> ((List<?>) values).stream().distinct().toList(), values -> values),
                order(type));
    }

    static ValueCodec entries(Type keyType, ValueCodec key, ValueCodec value) {
        return sorted(
                ValueCodecs.array(ValueCodecs.tuple(List.of(key, value))),
                Comparator.comparing(entry -> field(entry, 0), order(keyType)));
    }

    /** The layouts are sorted, while ClickHouse writes in any order. */
    private static ValueCodec sorted(ValueCodec array, Comparator<Object> order) {
        return array.mapped(values -> ((List<?>) values).stream().sorted(order).toList(), values -> values);
    }

    /** Containers keep their order, on which no result but that of {@code groupUniqArray} depends. */
    private static Comparator<Object> order(Type type) {
        return (left, right) -> ValueOrder.supports(type) ? ValueOrder.compare(type, left, right) : 0;
    }

    private static Object field(Object tuple, int index) {
        return requireNonNull(((List<?>) tuple).get(index));
    }

    /** Version 1 of these states widens each number, and version 0 does not. Native may bring either. */
    private Optional<ValueCodec> mappedArrays(AggregateCall call, Type layout) {
        List<Type> arrays = call.type(0) instanceof TupleType tuple ? tuple.elements() : call.types();
        List<Type> types = arrays.stream().map(Types::element).toList();
        List<Type> values = types.subList(1, types.size());
        boolean isAmbiguous = isNative
                && values.stream()
                        .anyMatch(type -> type.isNumber()
                                && FixedWidthValues.width(type) < FixedWidthValues.width(widened(type)));
        TupleType kept =
                (TupleType) ((TupleType) Types.element(layout)).elements().get(1);
        return onlyIf(
                !isAmbiguous && types.stream().allMatch(ValueOrder::supports),
                () -> entries(
                        types.get(0),
                        ValueCodecs.rowBinary(types.get(0)),
                        ValueCodecs.tuple(kept.elements().stream()
                                .map(FunctionStateCodecs::narrowed)
                                .toList())));
    }

    private static Type widened(Type type) {
        if (type instanceof DecimalType decimal) {
            return new DecimalType(Math.max(decimal.precision(), DECIMAL128_PRECISION), decimal.scale());
        }
        if (type.isInteger()) {
            return IntegerType.of(Long.SIZE, IntegerType.of(type).signed());
        }
        return type == FLOAT32 ? FLOAT64 : type;
    }

    private static ValueCodec narrowed(Type type) {
        return ValueCodecs.rowBinary(widened(type))
                .mapped(
                        value -> {
                            if (type instanceof DecimalType decimal
                                    && new BigDecimal((BigInteger) value).precision() > decimal.precision()) {
                                throw new DataException(
                                        ErrorCode.DECIMAL_OVERFLOW,
                                        "A sum does not fit " + type + ". Use a wider Decimal");
                            }
                            if (type.isInteger()) {
                                return IntegerType.of(type).wrap((Long) value);
                            }
                            return type == FLOAT32 ? (Object) (double) ((Double) value).floatValue() : value;
                        },
                        value -> value);
    }
}
