package dev.penstock.internal.sql.parse;

import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The names of the types, with the SQL names that stand for them. */
public final class TypeNames {
    /** A name that a type starts with. Its own name is an alias of nothing. */
    public record Family(String name, boolean inAnyCase, String aliasOf) {}

    private static final List<Family> FAMILIES = new ArrayList<>();

    private static final Map<String, Type> EXACT = new HashMap<>();
    private static final Map<String, Type> ANY_CASE = new HashMap<>();

    static {
        Stream.<Type[]>of(
                        SimpleType.values(),
                        IntegerType.values(),
                        WideIntegerType.values(),
                        FloatType.values(),
                        IntervalType.values())
                .flatMap(Arrays::stream)
                .forEach(type -> EXACT.put(type.toString(), type));
        anyCase(IntegerType.INT8, "TINYINT", "INT1", "BYTE");
        anyCase(IntegerType.INT16, "SMALLINT");
        anyCase(IntegerType.INT32, "INT", "INTEGER", "MEDIUMINT");
        anyCase(IntegerType.INT64, "BIGINT", "SIGNED");
        anyCase(IntegerType.UINT16, "YEAR");
        anyCase(IntegerType.UINT64, "UNSIGNED", "BIT");
        anyCase(FloatType.FLOAT32, "FLOAT", "REAL", "SINGLE");
        anyCase(FloatType.FLOAT64, "DOUBLE");
        anyCase(SimpleType.BOOL, "BOOL", "BOOLEAN");
        anyCase(SimpleType.DATE, "DATE");
        anyCase(SimpleType.DATE32, "DATE32");
        anyCase(SimpleType.IPV4, "INET4");
        anyCase(SimpleType.IPV6, "INET6");
        anyCase(
                SimpleType.STRING,
                "TEXT",
                "TINYTEXT",
                "MEDIUMTEXT",
                "LONGTEXT",
                "CHAR",
                "CHARACTER",
                "NCHAR",
                "VARCHAR",
                "VARCHAR2",
                "NVARCHAR",
                "CLOB",
                "BLOB",
                "TINYBLOB",
                "MEDIUMBLOB",
                "LONGBLOB",
                "BYTEA",
                "VARBINARY");
        EXACT.keySet().forEach(name -> addFamilies(ANY_CASE.containsKey(name.toUpperCase(Locale.ROOT)), "", name));

        // These take parameters, which TypeParser reads.
        addFamilies(false, "", "Nullable", "LowCardinality", "Array", "Map", "Tuple", "FixedString");
        addFamilies(false, "", "AggregateFunction", "SimpleAggregateFunction");
        addFamilies(true, "", "Decimal", "Decimal32", "Decimal64", "Decimal128", "Decimal256");
        addFamilies(true, "", "DateTime", "DateTime32", "DateTime64");
        addFamilies(false, "", "Dynamic", "Variant");
        addFamilies(true, "", "JSON");
        addFamilies(true, "", "Enum", "Enum8", "Enum16");
        addFamilies(true, "Decimal", "NUMERIC", "DEC", "FIXED");
        addFamilies(true, "DateTime", "TIMESTAMP");
        addFamilies(true, "FixedString", "BINARY");
        FAMILIES.sort(Comparator.comparing(Family::name));
    }

    private TypeNames() {}

    /** A type that takes no parameters. */
    static Optional<Type> find(String name) {
        return Optional.ofNullable(EXACT.getOrDefault(name, ANY_CASE.get(name.toUpperCase(Locale.ROOT))));
    }

    public static List<Family> families() {
        return List.copyOf(FAMILIES);
    }

    private static void anyCase(Type type, String... names) {
        for (String name : names) {
            ANY_CASE.put(name, type);
            if (!name.equalsIgnoreCase(type.toString())) {
                addFamilies(true, type.toString(), name);
            }
        }
    }

    private static void addFamilies(boolean inAnyCase, String aliasOf, String... names) {
        Arrays.stream(names).forEach(name -> FAMILIES.add(new Family(name, inAnyCase, aliasOf)));
    }
}
