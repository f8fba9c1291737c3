package dev.penstock.internal.sql.aggregate;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryStateFormat;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.format.binary.ValueCodecs;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Translates between ClickHouse's bytes of a state and the state's layout. This class has the rules of the combinators and
 * of Nullable arguments, and {@link FunctionStateCodecs} has the functions' own states.
 */
enum StateCodecs implements BinaryStateFormat {
    FORMAT;

    /** The functions that ClickHouse lets give a value, and not NULL, where all their arguments are NULL. */
    private static final Pattern GIVES_DEFAULT = Pattern.compile("count|uniq(?!Combined).*|quantiles.*|deltaSum.*");

    @Override
    public ValueCodec codec(AggregateFunctionType type, boolean isNative) {
        return Optional.of(AggregateTypes.canonical(AggregateCall.of(type)))
                .filter(call -> !call.isLegacy())
                .flatMap(call -> of(call, new FunctionStateCodecs(isNative)))
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "A value of %s in %s is not supported. Move the source rows, or the result of finalizeAggregation"
                                .formatted(type, isNative ? "Native" : "RowBinary")));
    }

    private static Optional<ValueCodec> of(AggregateCall call, FunctionStateCodecs functions) {
        AggregateCall bare =
                call.withTypes(call.types().stream().map(Type::bare).toList());
        if (call.types().contains(NullableType.NULL)) {
            return Optional.empty();
        }
        Optional<ValueCodec> codec = withoutNulls(bare, functions);
        return call.types().stream().anyMatch(Type::isNullable)
                ? codec.flatMap(inner -> withNulls(call, bare, inner))
                : codec;
    }

    private static Optional<ValueCodec> withoutNulls(AggregateCall call, FunctionStateCodecs functions) {
        List<Combinator> combinators = AggregateRegistry.parse(call.name()).combinators();
        if (combinators.isEmpty()) {
            return functions.of(call, layout(call));
        }
        Combinator last = combinators.get(combinators.size() - 1);
        if (last == Combinator.MAP && !(call.type(0) instanceof MapType)) {
            return withoutNulls(call.named(last.strip(call.name()) + "MappedArrays"), functions);
        }
        return switch (last) {
            case IF, ARRAY -> of(last.innerCall(call), functions);
            case MAP ->
                of(last.innerCall(call), functions)
                        .map(state -> byKey(((MapType) call.type(0)).key().bare(), state));
            case FOR_EACH -> of(last.innerCall(call), functions).map(StateCodecs::byPosition);
            default -> Optional.empty();
        };
    }

    private static Type layout(AggregateCall call) {
        return call.typeOf(call.bind().state());
    }

    /** ClickHouse puts a flag before most states of Nullable arguments, which says whether the state follows. */
    private static Optional<ValueCodec> withNulls(AggregateCall call, AggregateCall bare, ValueCodec inner) {
        AggregateRegistry.Name name = AggregateRegistry.parse(call.name());
        String function = name.row().names().get(0);
        boolean isConditional = call.name().endsWith(Combinator.IF.suffix());
        boolean givesDefault = GIVES_DEFAULT.matcher(function).matches();
        Type result = bare.typeOf(bare.bind().result());
        boolean givesNull = call.types().stream()
                        .limit(call.types().size() - (isConditional ? 1L : 0L))
                        .anyMatch(Type::isNullable)
                && !(isConditional ? result.isContainer() : result.isArrayOrMap());
        boolean hasFlag = (givesDefault || givesNull) && !call.name().equals("count") && !function.equals("sumCount");
        Type layout = layout(bare);
        if (!layout(call).equals(layout)) {
            return Optional.of(ValueCodecs.optional(inner))
                    .filter(unused -> hasFlag && layout(call).equals(new ArrayType(layout)));
        }
        Object empty = requireNonNull(DefaultValues.of(layout));
        return Optional.of(
                hasFlag
                        ? ValueCodecs.optional(inner)
                                .mapped(
                                        states -> ((List<?>) states).isEmpty() ? empty : ((List<?>) states).get(0),
                                        state -> givesDefault || !state.equals(empty) ? List.of(state) : List.of())
                        : inner);
    }

    private static ValueCodec byKey(Type key, ValueCodec state) {
        ValueCodec keys = key instanceof FixedStringType
                ? ValueCodecs.sized(ValueCodecs.rowBinary(key))
                : ValueCodecs.rowBinary(key);
        return FunctionStateCodecs.entries(key, keys, state);
    }

    /** The layout has entries of a position and a state. */
    private static ValueCodec byPosition(ValueCodec state) {
        return new ValueCodec(
                input -> LongStream.range(0, input.require(input.littleEndianLong()))
                        .mapToObj(position -> List.of(position, state.read(input)))
                        .toList(),
                (entries, output) -> {
                    output.littleEndian(((List<?>) entries).size(), Long.BYTES);
                    ((List<?>) entries).forEach(entry -> state.write(((List<?>) entry).get(1), output));
                });
    }
}
