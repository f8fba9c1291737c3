package dev.penstock.internal.sql.function.library;

import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.FunctionRegistry;
import dev.penstock.internal.sql.function.aggregate.AggregateFunctions;
import dev.penstock.internal.sql.function.aggregate.BitmapFunctions;
import dev.penstock.internal.sql.function.cast.CastFunctions;
import dev.penstock.internal.sql.function.cast.ConversionFunctions;
import dev.penstock.internal.sql.function.cast.ReinterpretFunctions;
import dev.penstock.internal.sql.function.container.ArrayFunctions;
import dev.penstock.internal.sql.function.container.ArrayMathFunctions;
import dev.penstock.internal.sql.function.container.ArraySetFunctions;
import dev.penstock.internal.sql.function.container.ConstructorFunctions;
import dev.penstock.internal.sql.function.container.CurveAreaFunctions;
import dev.penstock.internal.sql.function.container.ElementFunctions;
import dev.penstock.internal.sql.function.container.HigherOrderFunctions;
import dev.penstock.internal.sql.function.container.MapFunctions;
import dev.penstock.internal.sql.function.container.SeriesFunctions;
import dev.penstock.internal.sql.function.container.TupleArithmetic;
import dev.penstock.internal.sql.function.container.TupleFunctions;
import dev.penstock.internal.sql.function.context.ByteSizeFunction;
import dev.penstock.internal.sql.function.context.ContextFunctions;
import dev.penstock.internal.sql.function.context.DictionaryFunctions;
import dev.penstock.internal.sql.function.geometry.EarthDistances;
import dev.penstock.internal.sql.function.geometry.GeohashFunctions;
import dev.penstock.internal.sql.function.geometry.PolygonFunctions;
import dev.penstock.internal.sql.function.geometry.VectorFunctions;
import dev.penstock.internal.sql.function.hash.HashFunctions;
import dev.penstock.internal.sql.function.hash.SimilarityHashFunctions;
import dev.penstock.internal.sql.function.json.JsonFunctions;
import dev.penstock.internal.sql.function.math.BitFunctions;
import dev.penstock.internal.sql.function.math.BitListFunctions;
import dev.penstock.internal.sql.function.math.DigitFunctions;
import dev.penstock.internal.sql.function.math.MathFunctions;
import dev.penstock.internal.sql.function.math.MidpointFunction;
import dev.penstock.internal.sql.function.math.QuantityParsers;
import dev.penstock.internal.sql.function.math.RandomFunctions;
import dev.penstock.internal.sql.function.math.ReadableFunctions;
import dev.penstock.internal.sql.function.math.RoundingFunctions;
import dev.penstock.internal.sql.function.network.AddressFunctions;
import dev.penstock.internal.sql.function.network.MacFunctions;
import dev.penstock.internal.sql.function.network.UuidFunctions;
import dev.penstock.internal.sql.function.operator.ArithmeticFunctions;
import dev.penstock.internal.sql.function.operator.ComparisonFunctions;
import dev.penstock.internal.sql.function.operator.ConditionalFunctions;
import dev.penstock.internal.sql.function.operator.DivisionFunctions;
import dev.penstock.internal.sql.function.operator.LogicFunctions;
import dev.penstock.internal.sql.function.operator.MembershipFunctions;
import dev.penstock.internal.sql.function.operator.WideArithmetic;
import dev.penstock.internal.sql.function.search.RegexpFunctions;
import dev.penstock.internal.sql.function.search.ReplaceFunctions;
import dev.penstock.internal.sql.function.search.SearchFunctions;
import dev.penstock.internal.sql.function.search.SplitFunctions;
import dev.penstock.internal.sql.function.search.SubstringFunctions;
import dev.penstock.internal.sql.function.string.ByteFunctions;
import dev.penstock.internal.sql.function.string.ConcatFunctions;
import dev.penstock.internal.sql.function.string.EncodingFunctions;
import dev.penstock.internal.sql.function.string.EncryptionFunctions;
import dev.penstock.internal.sql.function.string.FormatRowFunctions;
import dev.penstock.internal.sql.function.string.KeyValueFunctions;
import dev.penstock.internal.sql.function.string.QueryTextFunctions;
import dev.penstock.internal.sql.function.string.RandomTextFunctions;
import dev.penstock.internal.sql.function.string.StringDistances;
import dev.penstock.internal.sql.function.string.StringFunctions;
import dev.penstock.internal.sql.function.string.TextBitFunctions;
import dev.penstock.internal.sql.function.string.TextFormFunctions;
import dev.penstock.internal.sql.function.string.TokenFunctions;
import dev.penstock.internal.sql.function.time.TimeFunctions;
import dev.penstock.internal.sql.function.url.UrlFunctions;
import java.util.List;

/** The list of all built-in SQL functions, gathered from each family's definitions. */
public final class BuiltInFunctions {
    public record Family(String title, List<FunctionDefinition> rows) {}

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
                            ConditionalFunctions.ROWS,
                            ShorthandFunctions.CONDITIONS)),
            family(
                    "Mathematics",
                    List.of(
                            MathFunctions.ROWS,
                            RoundingFunctions.ROWS,
                            BitFunctions.ROWS,
                            BitListFunctions.ROWS,
                            DigitFunctions.ROWS,
                            MidpointFunction.ROWS,
                            QuantityParsers.ROWS,
                            RandomFunctions.ROWS,
                            ReadableFunctions.ROWS)),
            family("Conversions", List.of(ReinterpretFunctions.ROWS, ConversionFunctions.ROWS, CastFunctions.ROWS)),
            family("The statement and the server", List.of(ContextFunctions.ROWS, ByteSizeFunction.ROWS)),
            family("Dictionaries", List.of(DictionaryFunctions.ROWS)),
            family("Dates and times", List.of(TimeFunctions.ROWS, ShorthandFunctions.TIMES)),
            family("JSON", List.of(JsonFunctions.ROWS)),
            family("Hashes", List.of(HashFunctions.ROWS, SimilarityHashFunctions.ROWS)),
            family("Addresses and UUIDs", List.of(AddressFunctions.ROWS, MacFunctions.ROWS, UuidFunctions.ROWS)),
            family(
                    "Arrays, maps and tuples",
                    List.of(
                            ConstructorFunctions.ROWS,
                            ElementFunctions.ROWS,
                            ArrayFunctions.ROWS,
                            HigherOrderFunctions.ROWS,
                            MapFunctions.ROWS,
                            TupleFunctions.ROWS,
                            TupleArithmetic.ROWS,
                            SeriesFunctions.ROWS,
                            ShorthandFunctions.ARRAYS,
                            ArraySetFunctions.ROWS,
                            ArrayMathFunctions.ROWS,
                            CurveAreaFunctions.ROWS)),
            family(
                    "Strings",
                    List.of(
                            StringFunctions.ROWS,
                            SubstringFunctions.ROWS,
                            ConcatFunctions.ROWS,
                            SearchFunctions.ROWS,
                            TokenFunctions.ROWS,
                            RegexpFunctions.ROWS,
                            ReplaceFunctions.ROWS,
                            SplitFunctions.ROWS,
                            EncodingFunctions.ROWS,
                            EncryptionFunctions.ROWS,
                            FormatRowFunctions.ROWS,
                            TextFormFunctions.ROWS,
                            QueryTextFunctions.ROWS,
                            StringDistances.ROWS,
                            ByteFunctions.ROWS,
                            TextBitFunctions.ROWS,
                            RandomTextFunctions.ROWS,
                            KeyValueFunctions.ROWS)),
            family(
                    "Vectors and geometry",
                    List.of(VectorFunctions.ROWS, EarthDistances.ROWS, GeohashFunctions.ROWS, PolygonFunctions.ROWS)),
            family("URLs", List.of(UrlFunctions.ROWS)),
            family("Bitmaps", List.of(BitmapFunctions.ROWS)),
            family("Aggregates", List.of(AggregateFunctions.ROWS)));

    public static final FunctionRegistry TABLE = new FunctionRegistry(
            FAMILIES.stream().flatMap(family -> family.rows().stream()).toList());

    private BuiltInFunctions() {}

    private static Family family(String title, List<List<FunctionDefinition>> files) {
        return new Family(title, files.stream().flatMap(List::stream).toList());
    }
}
