package dev.penstock.internal.function.library;

import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.FunctionTable;
import dev.penstock.internal.function.aggregate.AggregateFunctions;
import dev.penstock.internal.function.cast.CastFunctions;
import dev.penstock.internal.function.cast.ConversionFunctions;
import dev.penstock.internal.function.cast.ReinterpretFunctions;
import dev.penstock.internal.function.container.ArrayFunctions;
import dev.penstock.internal.function.container.ArrayMathFunctions;
import dev.penstock.internal.function.container.ArraySetFunctions;
import dev.penstock.internal.function.container.ConstructorFunctions;
import dev.penstock.internal.function.container.ElementFunctions;
import dev.penstock.internal.function.container.HigherOrderFunctions;
import dev.penstock.internal.function.container.MapFunctions;
import dev.penstock.internal.function.container.TupleFunctions;
import dev.penstock.internal.function.context.ContextFunctions;
import dev.penstock.internal.function.context.DictionaryFunctions;
import dev.penstock.internal.function.hash.HashFunctions;
import dev.penstock.internal.function.json.JsonFunctions;
import dev.penstock.internal.function.math.BarFunctions;
import dev.penstock.internal.function.math.BitFunctions;
import dev.penstock.internal.function.math.MathFunctions;
import dev.penstock.internal.function.math.RandomFunctions;
import dev.penstock.internal.function.math.ReadableFunctions;
import dev.penstock.internal.function.math.RoundingFunctions;
import dev.penstock.internal.function.network.AddressFunctions;
import dev.penstock.internal.function.network.UuidFunctions;
import dev.penstock.internal.function.operator.ArithmeticFunctions;
import dev.penstock.internal.function.operator.ComparisonFunctions;
import dev.penstock.internal.function.operator.ConditionalFunctions;
import dev.penstock.internal.function.operator.DivisionFunctions;
import dev.penstock.internal.function.operator.LogicFunctions;
import dev.penstock.internal.function.operator.MembershipFunctions;
import dev.penstock.internal.function.operator.WideArithmetic;
import dev.penstock.internal.function.string.ConcatFunctions;
import dev.penstock.internal.function.string.EncodingFunctions;
import dev.penstock.internal.function.string.KeyValueFunctions;
import dev.penstock.internal.function.string.RegexpFunctions;
import dev.penstock.internal.function.string.ReplaceFunctions;
import dev.penstock.internal.function.string.SearchFunctions;
import dev.penstock.internal.function.string.SplitFunctions;
import dev.penstock.internal.function.string.StringFunctions;
import dev.penstock.internal.function.string.SubstringFunctions;
import dev.penstock.internal.function.time.TimeFunctions;
import dev.penstock.internal.function.url.UrlFunctions;
import java.util.List;

/** The list of all built-in SQL functions, gathered from each family's definitions. */
public final class Library {
    public record Family(String title, List<FunctionRow> rows) {}

    /** Rows that share a name are tried in this order. */
    public static final List<Family> FAMILIES = List.of(
            family(
                    "Operators and conditions",
                    List.of(
                            ComparisonFunctions.ROWS,
                            LogicFunctions.ROWS,
                            ArithmeticFunctions.ROWS,
                            DivisionFunctions.ROWS,
                            WideArithmetic.ROWS,
                            MembershipFunctions.ROWS,
                            ConditionalFunctions.ROWS)),
            family(
                    "Mathematics",
                    List.of(
                            MathFunctions.ROWS,
                            RoundingFunctions.ROWS,
                            BitFunctions.ROWS,
                            RandomFunctions.ROWS,
                            ReadableFunctions.ROWS,
                            BarFunctions.ROWS)),
            family("Conversions", List.of(ReinterpretFunctions.ROWS, ConversionFunctions.ROWS, CastFunctions.ROWS)),
            family("The statement and the server", List.of(ContextFunctions.ROWS)),
            family("Dictionaries", List.of(DictionaryFunctions.ROWS)),
            family("Dates and times", List.of(TimeFunctions.ROWS)),
            family("JSON", List.of(JsonFunctions.ROWS)),
            family("Hashes", List.of(HashFunctions.ROWS)),
            family("Addresses and UUIDs", List.of(AddressFunctions.ROWS, UuidFunctions.ROWS)),
            family(
                    "Arrays, maps and tuples",
                    List.of(
                            ConstructorFunctions.ROWS,
                            ElementFunctions.ROWS,
                            ArrayFunctions.ROWS,
                            HigherOrderFunctions.ROWS,
                            MapFunctions.ROWS,
                            TupleFunctions.ROWS,
                            ArraySetFunctions.ROWS,
                            ArrayMathFunctions.ROWS)),
            family(
                    "Strings",
                    List.of(
                            StringFunctions.ROWS,
                            SubstringFunctions.ROWS,
                            ConcatFunctions.ROWS,
                            SearchFunctions.ROWS,
                            RegexpFunctions.ROWS,
                            ReplaceFunctions.ROWS,
                            SplitFunctions.ROWS,
                            EncodingFunctions.ROWS,
                            KeyValueFunctions.ROWS)),
            family("URLs", List.of(UrlFunctions.ROWS)),
            family("Aggregates", List.of(AggregateFunctions.ROWS)));

    public static final FunctionTable TABLE = new FunctionTable(
            FAMILIES.stream().flatMap(family -> family.rows().stream()).toList());

    private Library() {}

    private static Family family(String title, List<List<FunctionRow>> files) {
        return new Family(title, files.stream().flatMap(List::stream).toList());
    }
}
