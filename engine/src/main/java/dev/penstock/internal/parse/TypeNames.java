package dev.penstock.internal.parse;

import dev.penstock.internal.type.FloatType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.IntervalType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.WideIntegerType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The names of the types that take no parameters, with the SQL names that stand for them. */
final class TypeNames {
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
    }

    private TypeNames() {}

    static Optional<Type> find(String name) {
        return Optional.ofNullable(EXACT.getOrDefault(name, ANY_CASE.get(name.toUpperCase(Locale.ROOT))));
    }

    static Set<String> canonical() {
        return EXACT.keySet();
    }

    private static void anyCase(Type type, String... names) {
        Arrays.stream(names).forEach(name -> ANY_CASE.put(name, type));
    }
}
