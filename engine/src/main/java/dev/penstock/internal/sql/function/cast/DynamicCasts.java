package dev.penstock.internal.sql.function.cast;

import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.text.DynamicPrinters;
import dev.penstock.internal.format.text.DynamicReaders;
import dev.penstock.internal.format.text.JsonPrinters;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.DynamicKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import org.jspecify.annotations.Nullable;

/** Casts from and to Dynamic, Variant and JSON. */
public final class DynamicCasts {
    private static final Settings DEFAULTS = new Settings(FormatSettings.TABLE);

    private DynamicCasts() {}

    /** The target is a Dynamic or a Variant, and the term may be Nullable. */
    static Term wrap(Type target, Term term) {
        Type source = term.type().bare();
        if (source.isDynamic()) {
            return target instanceof VariantType variant
                            && !(source instanceof VariantType given
                                    && variant.members().containsAll(given.members()))
                    ? unwrap(target, term)
                    : Terms.retypedKeepingConstant(term, target);
        }
        if (source == SimpleType.NOTHING) {
            return Constant.defaultOf(target);
        }
        Term value = Terms.retypedKeepingConstant(term, source);
        Term wrapped;
        if (target instanceof VariantType variant
                && (source == SimpleType.STRING
                        || (source.isText() && variant.memberFor(source).isEmpty()))
                && variant.members().size() > 1) {
            wrapped = TextCasts.parse(target, Casts.to(SimpleType.STRING, value));
        } else if (target instanceof VariantType variant
                && variant.memberFor(source).isEmpty()) {
            throw new PenstockException(
                    CANNOT_CONVERT_TYPE,
                    "Cannot convert " + source + " to " + target + ". Convert it to one of those types first");
        } else {
            // This refuses a type that cannot be held before any row is read.
            DynamicValues.header(source);
            wrapped = DynamicKernel.wrapped(target, value);
        }
        return term.type().isNullable() ? orDefault(target, wrapped) : wrapped;
    }

    /** Converts each value of a Dynamic or a Variant as a CAST from its own type does. NULL gives the target's default. */
    static Term unwrap(Type target, Term term) {
        return DynamicKernel.call(
                target, term, input -> unwrapAll(target, input.strings(0)), plain -> Casts.to(target, plain));
    }

    private static Column unwrapAll(Type target, BytesColumn values) {
        Type bare = target.bare();
        Object fallback = DefaultValues.of(target);
        Column results = Column.of(target);
        Column present = NullableColumn.valuesOf(results);
        ValuePrinter printer = DynamicPrinters.of("", ValuePrinters::plain);
        for (int row = 0; row < values.size(); row++) {
            Type type = values.length(row) == 0 ? null : DynamicValues.typeAt(values, row);
            if (type == null) {
                results.append(fallback);
            } else if (type.equals(bare) || (type == IntegerType.INT64 && bare == IntegerType.UINT64)) {
                DynamicValues.read(type, values.data(), values.start(row), values.end(row), present);
            } else if (type == IntegerType.INT64 && bare == FloatType.FLOAT64) {
                // A path of numbers often has both types, since JSON spells 2.0 as 2.
                ((DoubleColumn) present)
                        .add((double) DynamicValues.readLong(values.data(), values.start(row), values.end(row)));
            } else if (bare == SimpleType.STRING && !type.isText()) {
                printer.print(values, row, (BytesColumn) present);
                ((BytesColumn) present).endValue();
            } else {
                results.append(converted(target, type, values.get(row)));
            }
        }
        return results;
    }

    /** The type comes from a row, so a conversion that does not exist is that row's fault. */
    private static @Nullable Object converted(Type target, Type type, Bytes value) {
        Object content = DynamicValues.unpack(type, value).get(0);
        try {
            return ((Constant) Casts.to(target, new Constant(type, content))).value();
        } catch (PenstockException e) {
            throw new DataException(e.errorCode(), e.getMessage());
        }
    }

    /** Between bare types, of which one is JSON and the other is JSON, a Map or a Tuple. It goes through JSON text. */
    static Term document(Type target, Term term) {
        Type source = term.type();
        if (!isObject(source) || !isObject(target)) {
            throw new PenstockException(
                    TYPE_MISMATCH,
                    "Cannot convert %s to %s. JSON converts only from and to String, Map, and a Tuple with names"
                            .formatted(source, target));
        }
        ValuePrinter printer = JsonPrinters.flat(source, DEFAULTS);
        ValueParser parser = DynamicReaders.jsonText(target, DEFAULTS);
        return new Conversion(target, value -> parser.parseBoxed(target, printer.printBoxed(source, value))).of(term);
    }

    private static boolean isObject(Type type) {
        return type instanceof JsonType
                || type instanceof MapType
                || (type instanceof TupleType tuple && tuple.isNamed());
    }

    /** The type's default where the term hides a NULL. */
    public static Term orDefault(Type type, Term term) {
        if (term instanceof Constant constant) {
            return constant.value() == null ? Constant.defaultOf(type) : new Constant(type, constant.value());
        }
        return BasicTerms.coalesce(type, term, Constant.defaultOf(type));
    }
}
