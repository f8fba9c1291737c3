package dev.penstock.internal.sql.function.operator;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.penstock.spi.ErrorCode.INCORRECT_ELEMENT_OF_SET;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.cast.AccurateCasts;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts a constant to the type of the value that it is compared with, such as {@code '2024-01-01'} to a Date. */
public final class ComparedConstants {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("\\+?[0-9]+|-[0-9]+");
    private static final Pattern TIME_OF_DAY = Pattern.compile("[ T][0-9]+:");

    private ComparedConstants() {}

    /** Empty if the constant is NULL, or if no value of the type equals it. The result has the bare type. */
    public static Optional<Constant> of(Type wrapped, Constant given) {
        Type type = wrapped.bare();
        Type source = given.type().bare();
        Constant constant = new Constant(source, given.value());
        if (given.value() == null || type == SimpleType.NOTHING) {
            return Optional.empty();
        }
        if (source.equals(type) && !(type instanceof TupleType)) {
            return Optional.of(constant);
        }
        if (source.isText() && !type.isText()) {
            return read(type, constant);
        }
        if (type instanceof TupleType tuple && source instanceof TupleType other) {
            return ofTuple(tuple, other, constant);
        }
        if (type instanceof ArrayType array && source instanceof ArrayType other) {
            return ofArray(array, other, (List<?>) given.value());
        }
        if (type.isContainer() != source.isContainer()) {
            throw new PenstockException(TYPE_MISMATCH, "Cannot compare " + type + " with " + source);
        }
        if (type.kind() == TypeKind.INTERVAL && source.kind() == TypeKind.INTERVAL) {
            return Optional.ofNullable(((Constant) AccurateCasts.orNull(type, constant)).value())
                    .map(count -> new Constant(type, count));
        }
        boolean counts = type.isNumber()
                || type.isWideNumber()
                || type.isDate()
                || type.isDateTime()
                || type.kind() == TypeKind.ENUM;
        if (counts && (source.isNumber() || type.isNumber() || source.isDecimal() || type.isDecimal())) {
            return AccurateCasts.equalNumber(type, constant);
        }
        return Optional.of((Constant) Casts.to(type, constant));
    }

    private static Optional<Constant> read(Type type, Constant text) {
        String spelling = String.valueOf(text.value());
        if (type.kind() == TypeKind.ENUM
                || (type.kind() == TypeKind.INTEGER
                        && WHOLE_NUMBER.matcher(spelling).matches())) {
            Object value = ((Constant) AccurateCasts.orNull(type, text)).value();
            return value == null ? Optional.empty() : Optional.of(new Constant(type, value));
        }
        try {
            if (!type.isDate() || !TIME_OF_DAY.matcher(spelling).find()) {
                return Optional.of((Constant) Casts.to(type, text));
            }
        } catch (DataException e) {
            if (e.errorCode() != CANNOT_PARSE_TEXT) {
                throw e;
            }
        }
        throw new PenstockException(
                TYPE_MISMATCH, "Cannot convert " + SqlQuoting.string(spelling) + " to " + type + " to compare it");
    }

    private static Optional<Constant> ofTuple(TupleType type, TupleType source, Constant tuple) {
        if (type.elements().size() != source.elements().size()) {
            throw new PenstockException(INCORRECT_ELEMENT_OF_SET, "Cannot compare " + type + " with " + source);
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < type.elements().size(); i++) {
            Optional<Constant> element = of(type.elements().get(i), (Constant) Casts.element(tuple, i));
            if (element.isEmpty()) {
                return Optional.empty();
            }
            values.add(element.get().value());
        }
        return Optional.of(new Constant(type, values));
    }

    private static Optional<Constant> ofArray(ArrayType type, ArrayType source, List<?> given) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Object value : given) {
            Optional<Constant> element = of(type.element(), new Constant(source.element(), value));
            if (element.isEmpty() && (value != null || !type.element().isNullable())) {
                return Optional.empty();
            }
            values.add(element.map(Constant::value).orElse(null));
        }
        return Optional.of(new Constant(type, values));
    }
}
