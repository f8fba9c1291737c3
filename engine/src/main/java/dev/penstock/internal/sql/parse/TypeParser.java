package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TYPE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.aggregate.AggregateCall;
import dev.penstock.internal.sql.aggregate.AggregateTypes;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Reads the name of a type. */
final class TypeParser {
    private static final Set<String> UNSUPPORTED = Set.of(
            "BFloat16", "Nested", "Object", "Time", "Time64", "Point", "Ring", "LineString", "Polygon", "MultiPolygon");

    private final TokenStream tokens;

    TypeParser(TokenStream tokens) {
        this.tokens = tokens;
    }

    Type type() {
        return tokens.nested(() -> {
            SourcePosition place = tokens.place();
            if (!tokens.peek().isName()) {
                throw tokens.expected("a type");
            }
            String name = tokens.name();
            return switch (name) {
                case "Nullable" -> new NullableType(tokens.parenthesized(this::type));
                case "LowCardinality" -> new LowCardinalityType(tokens.parenthesized(this::type));
                case "Array" -> new ArrayType(tokens.parenthesized(this::type));
                case "Map" -> tokens.parenthesized(this::map);
                case "Tuple" -> tuple();
                case "Dynamic" -> new JsonTypeParser(tokens).dynamic();
                case "Variant" -> new VariantType(tokens.optionalList(this::type));
                case "AggregateFunction" -> AggregateTypes.declaredState(tokens.parenthesized(this::aggregateInLayout));
                case "SimpleAggregateFunction" -> AggregateTypes.simple(tokens.parenthesized(this::aggregateOfTypes));
                case "FixedString" -> new FixedStringType(tokens.parenthesized(tokens::integer));
                default -> inAnyCase(name, place);
            };
        });
    }

    private Type inAnyCase(String name, SourcePosition place) {
        return switch (name.toUpperCase(Locale.ROOT)) {
            case "DECIMAL", "NUMERIC", "DEC", "FIXED" ->
                tokens.at("(")
                        ? tokens.parenthesized(
                                () -> new DecimalType(tokens.integer(), tokens.accept(",") ? tokens.integer() : 0))
                        : new DecimalType(10, 0);
            case "DECIMAL32" -> new DecimalType(9, tokens.parenthesized(tokens::integer));
            case "DECIMAL64" -> new DecimalType(18, tokens.parenthesized(tokens::integer));
            case "DECIMAL128" -> new DecimalType(38, tokens.parenthesized(tokens::integer));
            case "DECIMAL256" -> new DecimalType(76, tokens.parenthesized(tokens::integer));
            case "DATETIME", "DATETIME32", "TIMESTAMP" ->
                tokens.at("(") ? tokens.parenthesized(this::dateTime) : DateTimeType.DATE_TIME;
            case "DATETIME64" -> tokens.at("(") ? tokens.parenthesized(this::dateTime64) : new DateTime64Type(3, null);
            case "ENUM8" -> enumeration(List.of(IntegerType.INT8), place);
            case "ENUM16" -> enumeration(List.of(IntegerType.INT16), place);
            case "ENUM" -> enumeration(List.of(IntegerType.INT8, IntegerType.INT16), place);
            case "JSON" -> new JsonTypeParser(tokens).json();
            case "BINARY" -> new FixedStringType(tokens.parenthesized(tokens::integer));
            default -> withSqlModifiers(TypeNames.find(name).orElseThrow(() -> unknown(name, place)));
        };
    }

    /** SQL's widths, as in {@code VARCHAR(12)}, mean nothing to ClickHouse. */
    private Type withSqlModifiers(Type type) {
        tokens.acceptAny("PRECISION", "VARYING");
        if (type.isNumber() || type.isText()) {
            tokens.optionalList(tokens::integer);
        }
        if (type instanceof IntegerType integer && !tokens.accept("SIGNED") && tokens.accept("UNSIGNED")) {
            return IntegerType.of(integer.bits(), false);
        }
        return type;
    }

    private Type map() {
        Type key = type();
        tokens.expect(",");
        return new MapType(key, type());
    }

    private Type dateTime() {
        if (tokens.peek().form() == Token.Form.STRING) {
            return new DateTimeType(ZonedType.zoneNamed(tokens.string()));
        }
        DateTime64Type precise = dateTime64();
        return precise.scale() == 0 ? new DateTimeType(precise.declaredZone()) : precise;
    }

    private DateTime64Type dateTime64() {
        return new DateTime64Type(tokens.integer(), tokens.accept(",") ? ZonedType.zoneNamed(tokens.string()) : null);
    }

    private AggregateCall aggregateInLayout() {
        if (tokens.peek().form() != Token.Form.STRING) {
            return aggregateOfTypes();
        }
        SourcePosition place = tokens.place();
        if (!tokens.string().equals(LegacyLayouts.VERSION)) {
            throw place.error(
                    SYNTAX_ERROR,
                    "The only layout that the type of a state can name is '" + LegacyLayouts.VERSION + "'");
        }
        tokens.expect(",");
        return aggregateOfTypes().inLayout(true);
    }

    /**
     * Reads the parameters of AggregateFunction(...), which may start with the version of ClickHouse's state format.
     */
    private AggregateCall aggregateOfTypes() {
        if (tokens.peek().form() == Token.Form.NUMBER) {
            tokens.integer();
            tokens.expect(",");
        }
        AggregateCall call = aggregate(List.of());
        return tokens.accept(",")
                ? new AggregateCall(call.name(), call.parameters(), tokens.commaSeparated(this::type))
                : call;
    }

    /** The name of an aggregate function, with its parameters. */
    AggregateCall aggregate(List<Type> types) {
        return new AggregateCall(tokens.name(), tokens.optionalList(this::parameter), types);
    }

    private Object parameter() {
        Object value = LiteralParser.accept(tokens).map(Literal::value).orElse(null);
        if (value instanceof BigInteger integer) {
            return integer.longValue();
        }
        if (value instanceof Double) {
            return value;
        }
        if (value instanceof Bytes) {
            return value.toString();
        }
        throw tokens.expected("a number or a string");
    }

    private Type tuple() {
        tokens.expect("(");
        List<String> names = new ArrayList<>();
        List<Type> elements = tokens.listUntil(")", () -> {
            if (tokens.peek(1).isName()
                    && !tokens.peek(1).is("PRECISION")
                    && !tokens.peek(1).is("UNSIGNED")) {
                names.add(tokens.name());
            }
            return type();
        });
        return new TupleType(elements, names);
    }

    private Type enumeration(List<IntegerType> widths, SourcePosition place) {
        tokens.expect("(");
        List<EnumType.Element> elements = new ArrayList<>();
        Set<String> names = new HashSet<>();
        Set<Integer> values = new HashSet<>();
        int value = 0;
        do {
            String name = tokens.string();
            value = tokens.accept("=") ? tokens.integer() : value + 1;
            if (!names.add(name) || !values.add(value)) {
                throw place.error(
                        SYNTAX_ERROR, "The name or the value of " + SqlQuoting.string(name) + " is in the Enum twice");
            }
            elements.add(new EnumType.Element(name, value));
        } while (tokens.accept(",") && !tokens.at(")"));
        tokens.expect(")");
        return widths.stream()
                .filter(width -> values.stream().allMatch(each -> width.wrap(each) == each))
                .map(width -> new EnumType(width, elements))
                .findFirst()
                .orElseThrow(() -> place.error(ARGUMENT_OUT_OF_BOUND, "A value is out of the range of this Enum"));
    }

    private static PenstockException unknown(String name, SourcePosition place) {
        if (UNSUPPORTED.contains(name)) {
            return place.error(NOT_IMPLEMENTED, "Type " + name + " is not supported");
        }
        List<String> known = TypeNames.families().stream()
                .filter(family -> family.aliasOf().isEmpty())
                .map(TypeNames.Family::name)
                .toList();
        return place.error(UNKNOWN_TYPE, "Unknown data type " + SqlQuoting.name(name) + Suggestions.hint(name, known));
    }
}
