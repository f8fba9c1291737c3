package dev.penstock.internal.sql.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.spi.SqlQuoting;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Writes the name of a type with each element of some of its tuples on a line of its own, as ClickHouse shows it. */
public final class TypeNamePrinter {
    private TypeNamePrinter() {}

    /** For DESCRIBE and {@code toTypeName}, which spread named tuples. */
    public static String shown(Type type, Settings settings) {
        boolean isPretty = settings.get(QuerySettings.PRETTY_TYPE_NAMES);
        return LegacyLayouts.shown(print(type, PrintStyle.LINES, tuple -> isPretty && tuple.isNamed()));
    }

    /** For a column of a CREATE statement, which spreads tuples of several elements. */
    static String declared(Type type, PrintStyle layout) {
        return print(
                type, layout, tuple -> layout.multiline() && tuple.elements().size() > 1);
    }

    private static String print(Type type, PrintStyle layout, Predicate<TupleType> spreads) {
        if (type instanceof TupleType tuple) {
            boolean isSpread = spreads.test(tuple);
            PrintStyle inner = isSpread ? layout.inner() : layout;
            return IntStream.range(0, tuple.elements().size())
                    .mapToObj(i ->
                            (tuple.isNamed() ? SqlQuoting.name(tuple.names().get(i)) + " " : "")
                                    + print(tuple.elements().get(i), inner, spreads))
                    .collect(joining(
                            "," + (isSpread ? inner.gap() : " "), "Tuple(" + (isSpread ? inner.gap() : ""), ")"));
        }
        if (type instanceof MapType map) {
            return "Map(" + print(map.key(), layout, spreads) + ", " + print(map.value(), layout, spreads) + ")";
        }
        return type instanceof ArrayType array
                ? "Array(" + print(array.element(), layout, spreads) + ")"
                : type.toString();
    }
}
