package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Creates the text printer for a type. Printers may be shared between threads. */
public final class ValuePrinters {
    private static final Settings DEFAULTS = new Settings(FormatSettings.TABLE);

    /** Writes a range of bytes in some format's way. */
    public interface TextWriter {
        void write(byte[] bytes, int from, int to, BytesColumn output);
    }

    private ValuePrinters() {}

    /**
     * As {@code toString} prints a value: no quotes or escapes, except around strings and dates inside containers. A
     * FixedString keeps its padding, and NULL is {@code \N}.
     */
    public static ValuePrinter plain(Type type) {
        return plain(type, DEFAULTS);
    }

    /** As {@link #plain(Type)}, under the settings of an output format. */
    public static ValuePrinter plain(Type type, Settings settings) {
        return switch (type.kind()) {
            case NOTHING -> (column, row, output) -> output.writeAscii("NULL");
            case BOOL -> bool(settings.get(FormatSettings.TRUE_TEXT), settings.get(FormatSettings.FALSE_TEXT));
            case INTEGER -> NumberPrinters.integer(((IntegerType) type).signed());
            case WIDE_INTEGER ->
                (column, row, output) -> output.writeAscii(
                        UnscaledValues.of(type, (BytesColumn) column, row).toString());
            case INTERVAL -> NumberPrinters.integer(true);
            case FLOAT -> NumberPrinters.floating((FloatType) type);
            case DECIMAL ->
                NumberPrinters.decimal((DecimalType) type, settings.get(FormatSettings.DECIMAL_TRAILING_ZEROS));
            case WIDE_DECIMAL ->
                NumberPrinters.wideDecimal((DecimalType) type, settings.get(FormatSettings.DECIMAL_TRAILING_ZEROS));
            case STRING, FIXED_STRING, ENUM -> text(type, (bytes, from, to, output) -> output.write(bytes, from, to));
            case UUID -> UuidAndIpText::printUuid;
            case IPV4 -> (column, row, output) -> UuidAndIpText.printIpv4(((LongColumn) column).getLong(row), output);
            case IPV6 -> UuidAndIpText::printIpv6;
            case DATE, DATE32 -> TimePrinters::printDate;
            case DATE_TIME, DATE_TIME64 ->
                TimePrinters.dateTime((ZonedType) type, settings.get(FormatSettings.DATE_TIME_OUTPUT));
            case JSON -> JsonPrinters.flat(type, settings);
            case DYNAMIC, VARIANT -> DynamicPrinters.of("\\N", own -> plain(own, settings));
            case AGGREGATE_FUNCTION -> throw ((AggregateFunctionType) type).noTextFormError();
            case NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE -> orNull(type, "\\N", plain(type.bare(), settings));
            case ARRAY -> between('[', separated(quoted(((ArrayType) type).element(), settings)), ']');
            case MAP -> between('{', separated(elements(((MapType) type).entry(), ':', settings)), '}');
            case TUPLE -> between('(', elements((TupleType) type, ',', settings), ')');
        };
    }

    /** As a SQL literal, which is also how a value looks inside a container, under the settings of an output format. */
    public static ValuePrinter quoted(Type type, Settings settings) {
        Type bare = type.bare();
        ValuePrinter present = switch (bare.kind()) {
            case BOOL -> plain(bare);
            case STRING, FIXED_STRING, ENUM -> between('\'', text(bare, BackslashEscapes::escape), '\'');
            case UUID, IPV4, IPV6, DATE, DATE32, DATE_TIME, DATE_TIME64 -> between('\'', plain(bare, settings), '\'');
            case JSON -> between('\'', through(plain(bare, settings), BackslashEscapes::escape), '\'');
            case DYNAMIC, VARIANT -> DynamicPrinters.of("NULL", own -> quoted(own, settings));
            default -> plain(bare, settings);
        };
        return orNull(type, "NULL", present);
    }

    /** As {@link #plain(Type, Settings)}, but with a NULL that no string is likely to be mistaken for. */
    public static ValuePrinter forPrettyFormats(Type type, Settings settings) {
        return type.bare().isDynamic()
                ? DynamicPrinters.of("ᴺᵁᴸᴸ", own -> plain(own, settings))
                : orNull(type, "ᴺᵁᴸᴸ", plain(type.bare(), settings));
    }

    /** Whether values of a bare type can hold any byte, so that formats must escape them. */
    public static boolean isFreeText(Type type) {
        return type.isText() || type.kind() == TypeKind.ENUM;
    }

    /** Passes the bytes of {@linkplain #isFreeText free text} to a writer. */
    public static ValuePrinter text(Type type, TextWriter writer) {
        if (!(type instanceof EnumType enumType)) {
            return (column, row, output) -> {
                BytesColumn strings = (BytesColumn) column;
                writer.write(strings.data(), strings.start(row), strings.end(row), output);
            };
        }
        long[] values =
                enumType.elements().stream().mapToLong(EnumType.Element::value).toArray();
        byte[][] names = enumType.elements().stream()
                .map(element -> element.name().getBytes(UTF_8))
                .toArray(byte[][]::new);
        return (column, row, output) -> {
            long value = ((LongColumn) column).getLong(row);
            int index = Arrays.binarySearch(values, value);
            if (index < 0) {
                throw new DataException(UNKNOWN_ELEMENT_OF_ENUM, type + " has no element with the value " + value);
            }
            writer.write(names[index], 0, names[index].length, output);
        };
    }

    /** Passes what a printer prints through a writer. */
    public static ValuePrinter through(ValuePrinter printer, TextWriter writer) {
        return (column, row, output) -> {
            byte[] text = printer.toBytes(column, row).array();
            writer.write(text, 0, text.length, output);
        };
    }

    /** Extends a printer for the bare type to the type itself. */
    public static ValuePrinter orNull(Type type, String nullText, ValuePrinter bare) {
        if (!type.isNullable()) {
            return bare;
        }
        byte[] text = nullText.getBytes(UTF_8);
        return (column, row, output) -> {
            NullableColumn nullable = (NullableColumn) column;
            if (nullable.isNull(row)) {
                output.write(text, 0, text.length);
            } else {
                bare.print(nullable.values(), row, output);
            }
        };
    }

    public static ValuePrinter between(char opening, ValuePrinter inner, char closing) {
        return (column, row, output) -> {
            output.write((byte) opening);
            inner.print(column, row, output);
            output.write((byte) closing);
        };
    }

    /** Prints the elements of an array or the entries of a map, with commas between them. */
    public static ValuePrinter separated(ValuePrinter element) {
        return (column, row, output) -> {
            ArrayColumn arrays = (ArrayColumn) column;
            for (int index = arrays.start(row); index < arrays.end(row); index++) {
                if (index > arrays.start(row)) {
                    output.write((byte) ',');
                }
                element.print(arrays.elements(), index, output);
            }
        };
    }

    /** Prints the elements of a tuple, each with its own printer. */
    public static ValuePrinter joined(List<ValuePrinter> elements, String separator) {
        return (column, row, output) -> {
            for (int i = 0; i < elements.size(); i++) {
                if (i > 0) {
                    output.writeAscii(separator);
                }
                elements.get(i).print(((TupleColumn) column).elements().get(i), row, output);
            }
        };
    }

    private static ValuePrinter elements(TupleType type, char separator, Settings settings) {
        return joined(
                type.elements().stream()
                        .map(element -> quoted(element, settings))
                        .toList(),
                String.valueOf(separator));
    }

    private static ValuePrinter bool(String trueText, String falseText) {
        byte[] yes = trueText.getBytes(UTF_8);
        byte[] no = falseText.getBytes(UTF_8);
        return (column, row, output) -> {
            byte[] text = ((LongColumn) column).getLong(row) == 0 ? no : yes;
            output.write(text, 0, text.length);
        };
    }
}
