package dev.penstock.internal.sql.function.context;

import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryHierarchy;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.ErrorCode;
import java.util.List;

/** Walks the tree that a dictionary's HIERARCHICAL attribute describes. */
final class HierarchyFunctions {
    static final List<FunctionDefinition> ROWS = List.of(
            scalar("dictGetHierarchy").takes(TEXT, INTEGER).by(HierarchyFunctions::ancestors),
            scalar("dictIsIn").takes(TEXT, INTEGER, INTEGER).by(HierarchyFunctions::isIn),
            scalar("dictGetChildren").takes(TEXT, INTEGER).by(arguments -> descendants(arguments, 1)),
            scalar("dictGetDescendants")
                    .takes(TEXT, INTEGER)
                    .optional(INTEGER)
                    .by(arguments -> descendants(arguments, arguments.count() > 2 ? arguments.constantLong(2) : 0)));

    private HierarchyFunctions() {}

    private static Term ancestors(Arguments arguments) {
        Dictionary dictionary = dictionary(arguments);
        ColumnKernel kernel = input -> {
            LongColumn keys = new LongColumn();
            ArrayColumn result = new ArrayColumn(keys);
            for (int row : dictionary.find(input.columns())) {
                dictionary.hierarchy().addAncestors(row, keys);
                result.endValue();
            }
            return result;
        };
        return Terms.kernel(arrayOfKeys(dictionary), kernel, arguments.get(1));
    }

    private static Term isIn(Arguments arguments) {
        Dictionary dictionary = dictionary(arguments);
        ColumnKernel kernel = input -> {
            int[] rows = dictionary.find(List.of(input.column(0)));
            LongColumn wanted = input.longs(1);
            LongColumn ancestors = new LongColumn();
            return LongColumn.of(rows.length, i -> {
                ancestors.truncate(0);
                dictionary.hierarchy().addAncestors(rows[i], ancestors);
                return DictionaryHierarchy.contains(ancestors, 0, wanted.getLong(i)) ? 1 : 0;
            });
        };
        return Terms.kernel(IntegerType.UINT8, kernel, arguments.get(1), arguments.get(2));
    }

    private static Term descendants(Arguments arguments, long level) {
        if (level < 0) {
            throw new PenstockException(ErrorCode.BAD_ARGUMENTS, "The level cannot be negative. 0 gives all levels");
        }
        Dictionary dictionary = dictionary(arguments);
        return Terms.kernel(
                arrayOfKeys(dictionary),
                input -> dictionary.hierarchy().descendants(input.longs(0), level),
                arguments.get(1));
    }

    private static Type arrayOfKeys(Dictionary dictionary) {
        DictionaryStructure structure = dictionary.structure();
        return new ArrayType(structure
                .fields()
                .get(structure.indexOf(structure.parent().orElseThrow()))
                .type()
                .bare());
    }

    private static Dictionary dictionary(Arguments arguments) {
        Dictionary dictionary = DictionaryLookup.dictionary(arguments);
        if (dictionary.structure().parent().isEmpty()) {
            throw new PenstockException(ErrorCode.UNSUPPORTED_METHOD, "The dictionary has no HIERARCHICAL attribute");
        }
        return dictionary;
    }
}
