package dev.penstock.internal.function.library;

import dev.penstock.internal.function.FunctionTable;
import dev.penstock.internal.function.aggregate.AggregateFunctions;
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
import java.util.stream.Stream;

/** Every function that SQL can call. */
public final class Library {
    public static final FunctionTable TABLE = new FunctionTable(Stream.of(
                    ComparisonFunctions.ROWS,
                    LogicFunctions.ROWS,
                    ArithmeticFunctions.ROWS,
                    DivisionFunctions.ROWS,
                    WideArithmetic.ROWS,
                    MembershipFunctions.ROWS,
                    ConditionalFunctions.ROWS,
                    MathFunctions.ROWS,
                    RoundingFunctions.ROWS,
                    BitFunctions.ROWS,
                    RandomFunctions.ROWS,
                    ReadableFunctions.ROWS,
                    ReinterpretFunctions.ROWS,
                    ConversionFunctions.ROWS,
                    ContextFunctions.ROWS,
                    DictionaryFunctions.ROWS,
                    TimeFunctions.ROWS,
                    JsonFunctions.ROWS,
                    HashFunctions.ROWS,
                    AddressFunctions.ROWS,
                    UuidFunctions.ROWS,
                    ConstructorFunctions.ROWS,
                    ElementFunctions.ROWS,
                    ArrayFunctions.ROWS,
                    HigherOrderFunctions.ROWS,
                    MapFunctions.ROWS,
                    TupleFunctions.ROWS,
                    ArraySetFunctions.ROWS,
                    ArrayMathFunctions.ROWS,
                    StringFunctions.ROWS,
                    SubstringFunctions.ROWS,
                    ConcatFunctions.ROWS,
                    SearchFunctions.ROWS,
                    RegexpFunctions.ROWS,
                    ReplaceFunctions.ROWS,
                    SplitFunctions.ROWS,
                    EncodingFunctions.ROWS,
                    KeyValueFunctions.ROWS,
                    UrlFunctions.ROWS,
                    AggregateFunctions.ROWS)
            .flatMap(List::stream)
            .toList());

    private Library() {}
}
