package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.sql.function.ParameterType.INTEGER;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import java.util.Arrays;
import java.util.UUID;

/** Casts from and to String, by the parsers and printers that the text formats use. */
final class TextCasts {
    private TextCasts() {}

    /** For a Nullable target, text that is no value gives NULL. */
    static Term parse(Type target, Term text) {
        Type bare = target.bare();
        if (text.type() instanceof FixedStringType fixed && !bare.isText()) {
            return fixed.length() == 16 && (bare == SimpleType.IPV6 || bare == SimpleType.UUID)
                    ? EnumAndAddressCasts.fromBytes(bare, text)
                    : parse(
                            target,
                            bare.isInteger() || bare instanceof WideIntegerType || target instanceof DecimalType
                                    ? orZero(print(text))
                                    : print(text));
        }
        return parse(target, text, ValueParsers.forCast(target));
    }

    /** The functions that give NULL or a default read fewer spellings of a time than CAST does. */
    static Term parseOrNull(Type bare, Term text) {
        Type target = bare.nullable();

        return bare.isDateTime()
                ? parse(
                        target,
                        text.type() instanceof FixedStringType ? keepingBlank(text) : text,
                        ValueParsers.forBasicTime(target))
                : parse(target, text);
    }

    private static Term parse(Type target, Term text, ValueParser parser) {
        TypeKind kind = target.bare().kind();
        boolean skipsJunk = target.isNullable() && (target.bare().isNumber() || kind == TypeKind.WIDE_INTEGER);
        ColumnKernel kernel = input -> {
            BytesColumn texts = input.strings(0);
            Column values = Column.of(target);
            for (int row = 0; row < input.rowCount(); row++) {
                if (skipsJunk && !mayBeNumber(kind, texts.data(), texts.start(row), texts.end(row))) {
                    values.append(null);
                } else {
                    parser.parse(texts.data(), texts.start(row), texts.end(row), values);
                }
            }
            return values;
        };
        return new Conversion(target, value -> parser.parseBoxed(target, (Bytes) value), kernel).of(text);
    }

    /** A parser refuses text with an exception, and one for each row of junk would be slow. */
    private static boolean mayBeNumber(TypeKind kind, byte[] text, int from, int to) {
        if (from == to) {
            return kind == TypeKind.WIDE_INTEGER;
        }
        int first = text[from] == '-' || text[from] == '+' ? from + 1 : from;
        return switch (kind) {
            case INTEGER -> first < to && Ascii.digitsEnd(text, first, to) == to;
            case WIDE_INTEGER -> first == to || Ascii.isDigit(text[first]);
            case FLOAT -> first < to && (Ascii.isDigit(text[first]) || ".iInN".indexOf(text[first]) >= 0);
            default -> true;
        };
    }

    /** Drops the padding of a FixedString, unless that would leave the empty text, which reads as a time. */
    private static Term keepingBlank(Term text) {
        return new Conversion(
                        SimpleType.STRING,
                        value -> withoutPadding((Bytes) value).length() == 0 ? value : withoutPadding((Bytes) value))
                .of(text);
    }

    /** A FixedString of nothing but padding reads as zero. */
    private static Term orZero(Term text) {
        return new Conversion(SimpleType.STRING, value -> value.equals(Bytes.EMPTY) ? Bytes.of("0") : value)
                .ofCases(text, "CASE WHEN {0} = '' THEN '0' ELSE {0} END");
    }

    static Term print(Term term) {
        Type source = term.type();
        if (source.isText()) {
            return new Conversion(
                            SimpleType.STRING,
                            value -> withoutPadding((Bytes) value),
                            input -> withoutPadding(input.strings(0)))
                    .of(term, "rtrim({0}, chr(0))");
        }
        ValuePrinter printer = ValuePrinters.plain(source);
        ColumnKernel kernel = input -> {
            Column values = input.column(0);
            BytesColumn texts = BytesColumn.withCapacity(input.rowCount(), Long.BYTES * input.rowCount());
            for (int row = 0; row < input.rowCount(); row++) {
                printer.print(values, row, texts);
                texts.endValue();
            }
            return texts;
        };
        Conversion conversion = new Conversion(SimpleType.STRING, value -> printer.printBoxed(source, value), kernel);
        return switch (source.kind()) {
            case BOOL, INTEGER, INTERVAL, UUID, DATE -> conversion.of(term, "{0}");
            default -> conversion.of(term);
        };
    }

    static BytesColumn withoutPadding(BytesColumn texts) {
        return BytesColumn.of(
                texts.size(),
                (row, result) -> result.write(
                        texts.data(), texts.start(row), paddingStart(texts.data(), texts.start(row), texts.end(row))));
    }

    static Bytes withoutPadding(Bytes text) {
        return new Bytes(Arrays.copyOf(text.array(), paddingStart(text.array(), 0, text.length())));
    }

    private static int paddingStart(byte[] text, int from, int to) {
        int end = to;
        while (end > from && text[end - 1] == 0) {
            end--;
        }
        return end;
    }
}
