package dev.penstock.internal.sql.function.context;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;

import com.google.common.base.Suppliers;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** {@code dictGetKeys}: the keys of the rows in which an attribute has a value, in the order of the dictionary's source. */
final class DictionaryKeysFunction {
    private static final int MOST_KEYS = 10_000_000;

    static final FunctionDefinition ROW = scalar("dictGetKeys")
            .takes(TEXT, TEXT, ANY)
            .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
            .by(DictionaryKeysFunction::bind);

    private DictionaryKeysFunction() {}

    private static Term bind(Arguments arguments) {
        Dictionary dictionary = DictionaryLookup.dictionary(arguments);
        DictionaryStructure structure = dictionary.structure();
        if (structure.hasRanges()) {
            throw PenstockException.unsupported("dictGetKeys of a dictionary of ranges");
        }
        int field = new DictionaryLookup(dictionary, List.of()).field(arguments.constantText(1), ILLEGAL_COLUMN);
        List<Type> keyTypes = structure.keyFields().stream().map(Field::type).toList();
        Type type = new ArrayType(keyTypes.size() == 1 ? keyTypes.get(0) : new TupleType(keyTypes));
        Type attribute = structure.fields().get(field).type();
        Term value = attribute.isContainer()
                ? Casts.to(attribute, arguments.get(2))
                : arguments.call("accurateCast", arguments.get(2), Constant.of(attribute.toString()));
        Supplier<ValueIndex> index = Suppliers.memoize(() -> new ValueIndex(dictionary, field));
        ColumnKernel kernel = input -> {
            ArrayColumn result = (ArrayColumn) input.newResult();
            for (int row = 0; row < input.rowCount(); row++) {
                int[] rows = index.get().rowsWith(input.get(0, row));
                if ((long) result.elements().size() + rows.length > MOST_KEYS) {
                    throw new DataException(
                            ErrorCode.TOO_LARGE_ARRAY_SIZE,
                            "Function dictGetKeys gives at most " + MOST_KEYS + " keys for a block of rows");
                }
                List<Column> keys = IntStream.range(0, keyTypes.size())
                        .mapToObj(key -> dictionary.get(key, rows))
                        .toList();
                result.elements().addAll(keys.size() == 1 ? keys.get(0) : new TupleColumn(keys), 0, rows.length);
                result.endValue();
            }
            return result;
        };
        // No attribute equals NULL.
        return BasicTerms.coalesce(type, Terms.kernel(type, kernel, value), Constant.defaultOf(type));
    }

    /** Finds a dictionary's rows by the value of one attribute. */
    private static final class ValueIndex {
        private final Column values;

        /** The hash of a value above the position of the value, sorted. */
        private final long[] entries;

        ValueIndex(Dictionary dictionary, int field) {
            values = dictionary.get(
                    field, IntStream.rangeClosed(1, dictionary.rowCount()).toArray());
            entries = new long[values.size()];
            Arrays.setAll(entries, i -> (long) Objects.hashCode(values.get(i)) << Integer.SIZE | i);
            Arrays.sort(entries);
        }

        int[] rowsWith(Object value) {
            if (value instanceof Double number && number.isNaN()) {
                return new int[0];
            }
            int hash = value.hashCode();
            int found = Arrays.binarySearch(entries, (long) hash << Integer.SIZE);
            return Arrays.stream(entries, found < 0 ? ~found : found, entries.length)
                    .takeWhile(entry -> entry >> Integer.SIZE == hash)
                    .mapToInt(entry -> (int) entry)
                    .filter(position -> value.equals(values.get(position)))
                    .map(position -> position + 1)
                    .toArray();
        }
    }
}
