package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code toX} with {@code OrNull}, {@code OrZero} and {@code OrDefault} for each type. */
public final class ConversionFunctions {
    /**
     * The type that a family of functions converts to.
     *
     * @param required what follows the value, such as a scale
     */
    private record Target(
            String name, List<ParameterType> required, List<ParameterType> optional, Function<Arguments, Type> type) {
        static Target of(Type type) {
            return new Target(type.toString(), List.of(), List.of(), arguments -> type);
        }

        FunctionDefinition.Builder row(String suffix, ParameterType value, ParameterType... last) {
            return scalar("to" + name + suffix)
                    .takes(Stream.concat(Stream.of(value), required.stream()).toArray(ParameterType[]::new))
                    .optional(Stream.concat(optional.stream(), Stream.of(last)).toArray(ParameterType[]::new));
        }
    }

    private static final int DEFAULT_TIME_SCALE = 3;

    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    targets().flatMap(ConversionFunctions::family),
                    Stream.of(
                            scalar("toString")
                                    .takes(ANY)
                                    .with(PROPAGATES_NULLS)
                                    .by(arguments -> Casts.to(SimpleType.STRING, arguments.get(0))),
                            scalar("toString").takes(TIME, TEXT).by(ConversionFunctions::printInZone),
                            scalar("toFixedString")
                                    .takes(TEXT, INTEGER)
                                    .by(arguments ->
                                            Casts.to(new FixedStringType(small(arguments, 1)), arguments.get(0))),
                            scalar("toStringCutToZero")
                                    .takes(TEXT)
                                    .sql(SimpleType.STRING, "split_part({0}, chr(0), 1)"),
                            scalar("DATE")
                                    .takes(ANY)
                                    .with(ANY_CASE, SEES_NULLS)
                                    .by(arguments -> arguments.call("toDate", arguments.all()))
                                    .monotonic(NumberMonotonicity::ofCast),
                            scalar("toNullable").takes(ANY).with(SEES_NULLS).by(ConversionFunctions::toNullable),
                            scalar("toLowCardinality")
                                    .takes(ANY)
                                    .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                                    .by(arguments -> Casts.to(
                                            new LowCardinalityType(
                                                    arguments.type(0).withoutLowCardinality()),
                                            Terms.asLowCardinality(arguments.get(0))))))
            .toList();

    private ConversionFunctions() {}

    private static Stream<Target> targets() {
        Stream<Target> plain = Stream.<Type[]>of(
                        IntegerType.values(), WideIntegerType.values(), FloatType.values(), new Type[] {
                            SimpleType.BOOL, SimpleType.UUID, SimpleType.IPV4, SimpleType.IPV6
                        })
                .flatMap(Stream::of)
                .map(Target::of);
        return Stream.concat(
                plain,
                Stream.of(
                        decimal(32, 9),
                        decimal(64, 18),
                        decimal(128, 38),
                        decimal(256, 76),
                        new Target("Date", List.of(), List.of(TEXT), arguments -> SimpleType.DATE),
                        new Target("Date32", List.of(), List.of(TEXT), arguments -> SimpleType.DATE32),
                        new Target("DateTime", List.of(), List.of(ANY, TEXT), arguments -> time(arguments, false)),
                        new Target(
                                "DateTime64", List.of(), List.of(INTEGER, TEXT), arguments -> time(arguments, true))));
    }

    private static Target decimal(int bits, int precision) {
        return new Target(
                "Decimal" + bits,
                List.of(INTEGER),
                List.of(),
                arguments -> new DecimalType(precision, small(arguments, 1)));
    }

    private static Stream<FunctionDefinition> family(Target target) {
        Function<Arguments, Type> type = target.type();
        Function<Arguments, Type> parsed = type.andThen(ConversionFunctions::parsedAs);
        return Stream.of(
                target.row("", ANY)
                        .with(SEES_NULLS)
                        .by(arguments -> convert(type.apply(arguments), arguments))
                        .monotonic(NumberMonotonicity::ofCast),
                target.row("OrNull", TEXT)
                        .with(PROPAGATES_NULLS)
                        .by(arguments -> AccurateCasts.accurateCastOrNull(
                                parsed.apply(arguments), text(parsed.apply(arguments), arguments))),
                target.row("OrZero", TEXT)
                        .by(arguments -> orElse(
                                parsed.apply(arguments),
                                text(parsed.apply(arguments), arguments),
                                zero(parsed.apply(arguments)))),
                new Target(
                                target.name(),
                                target.required(),
                                target.optional().stream().map(unused -> ANY).toList(),
                                type)
                        .row("OrDefault", ANY, ANY)
                        .with(SEES_NULLS)
                        .by(arguments -> orDefault(
                                inNamedZone(type.apply(arguments), arguments),
                                arguments,
                                firstValue(target, arguments))));
    }

    /** The functions that only parse give a DateTime for the scale 0. */
    public static Type parsedAs(Type type) {
        return type instanceof DateTime64Type time && time.scale() == 0 ? new DateTimeType(time.declaredZone()) : type;
    }

    /** For a Decimal, the functions that only parse take the padding of a FixedString for text. */
    private static Term text(Type target, Arguments arguments) {
        return target instanceof DecimalType
                ? Terms.retypedKeepingConstant(arguments.get(0), SimpleType.STRING)
                : arguments.get(0);
    }

    /** A time without the zone that it would take from the value. */
    private static Type inNamedZone(Type type, Arguments arguments) {
        if (!(type instanceof ZonedType time)) {
            return type;
        }
        ZoneId zone = zone(arguments).orElse(null);
        return time instanceof DateTimeType ? new DateTimeType(zone) : new DateTime64Type(time.scale(), zone);
    }

    private static Term toNullable(Arguments arguments) {

        return Casts.to(arguments.type(0).nullable(), arguments.get(0));
    }

    /** Where the default is, if there is one: after the scale and the zone. */
    private static int firstValue(Target target, Arguments arguments) {
        int index = 1 + target.required().size() + (target.name().equals("DateTime64") ? 1 : 0);
        return index < arguments.count()
                        && arguments.type(index).isText()
                        && !target.optional().isEmpty()
                ? index + 1
                : index;
    }

    private static Type time(Arguments arguments, boolean precise) {
        boolean scaled = arguments.count() > 1 && arguments.type(1).bare().isInteger();
        int scale = scaled ? small(arguments, 1) : precise ? DEFAULT_TIME_SCALE : 0;
        ZoneId zone = zone(arguments).orElse(declaredZone(arguments.type(0)));
        return precise || scale > 0 ? new DateTime64Type(scale, zone) : new DateTimeType(zone);
    }

    private static Optional<ZoneId> zone(Arguments arguments) {
        return IntStream.range(1, arguments.count())
                .filter(i -> arguments.type(i).bare().isText())
                .mapToObj(arguments::constantText)
                .filter(name -> !name.isEmpty())
                .map(ZonedType::zoneNamed)
                .findFirst();
    }

    static @Nullable ZoneId declaredZone(Type type) {
        return type.bare() instanceof ZonedType time ? time.declaredZone() : null;
    }

    /** A scale or a length. One that is out of range stays so. */
    private static int small(Arguments arguments, int index) {
        return (int) Math.max(-1, Math.min(Integer.MAX_VALUE, arguments.constantLong(index)));
    }

    private static Term convert(Type target, Arguments arguments) {
        Term term = arguments.get(0);
        Type source = term.type().bare();
        if (arguments.types().contains(NullableType.NULL)) {
            return target == SimpleType.BOOL ? Constant.defaultOf(target.nullable()) : Constant.NULL;
        }
        if (source == SimpleType.NOTHING) {
            return term;
        }
        Type result = arguments.types().stream().anyMatch(Type::isNullable) ? target.nullable() : target;
        Optional<ZoneId> zone = target.isDate() && NumberCasts.isCount(source) ? zone(arguments) : Optional.empty();
        return zone.map(given -> Terms.retypedKeepingConstant(
                        TimeCasts.toDate(target, Terms.retypedKeepingConstant(term, source), given), result))
                .orElseGet(() -> Casts.to(result, term));
    }

    /** The zone may differ from row to row. */
    private static Term printInZone(Arguments arguments) {
        int scale = Types.scale(arguments.type(0));
        if (arguments.get(1).traits().isConstant()) {
            ZoneId zone = ZonedType.zoneNamed(arguments.constantText(1));
            return Casts.to(SimpleType.STRING, Casts.to(new DateTime64Type(scale, zone), arguments.get(0)));
        }
        Map<Object, ValuePrinter> printers = new ConcurrentHashMap<>();
        return Terms.java(
                SimpleType.STRING,
                values -> printers.computeIfAbsent(
                                values[1],
                                name -> ValuePrinters.plain(
                                        new DateTime64Type(scale, ZonedType.zoneNamed(name.toString()))))
                        .toBytes(new LongColumn(new long[] {(Long) values[0]}), 0),
                arguments.get(0),
                arguments.get(1));
    }

    static Term orDefault(Type target, Arguments arguments, int index) {
        if (index >= arguments.count()) {
            return orElse(target, arguments.get(0), zero(target));
        }
        Type given = arguments.type(index);
        if (given.bare().kind() != target.bare().kind()
                || ((target.isNumber() || target.isDecimal()) && !given.equals(target))) {
            throw new PenstockException(BAD_ARGUMENTS, "The default must be of type " + target + ", not " + given);
        }
        return orElse(target, arguments.get(0), Casts.to(target, arguments.get(index)));
    }

    private static Term orElse(Type target, Term term, Term otherwise) {
        return Terms.sql(target, "coalesce({0}, {1})", AccurateCasts.saturating(target.bare(), term), otherwise);
    }

    /** What functions give for a type's default, which for a Date32 is not what a column does. */
    public static Term zero(Type type) {
        return type == SimpleType.DATE32 ? new Constant(type, TimeCasts.FIRST_DATE32) : Constant.defaultOf(type);
    }
}
