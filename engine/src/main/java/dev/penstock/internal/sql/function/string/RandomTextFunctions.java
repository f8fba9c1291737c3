package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;

import com.google.common.primitives.Ints;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.SplittableRandom;

/** Random strings, not fit for secrets. A last argument only keeps two calls from counting as the same expression. */
public final class RandomTextFunctions {
    private static final int SURROGATES = Character.MAX_SURROGATE - Character.MIN_SURROGATE + 1;

    private interface UnitWriter {
        void write(SplittableRandom random, BytesColumn result);
    }

    public static final List<FunctionDefinition> ROWS = List.of(
            row("randomString", RandomTextFunctions::writeByte),
            row("randomPrintableASCII", (random, result) -> result.write((byte) random.nextInt(' ', '~' + 1))),
            row("randomStringUTF8", RandomTextFunctions::writeCharacter),
            scalar("randomFixedString")
                    .takes(INTEGER)
                    .by(arguments -> text(
                            new FixedStringType(Ints.saturatedCast(arguments.constantLong(0))),
                            arguments,
                            RandomTextFunctions::writeByte)));

    private RandomTextFunctions() {}

    private static FunctionDefinition row(String name, UnitWriter unit) {
        return scalar(name)
                .takes(NUMBER)
                .optional(ANY)
                .with(DROPS_LOW_CARDINALITY)
                .by(arguments -> text(STRING, arguments, unit));
    }

    /** The seed is an operand, so that the call is neither folded to a constant nor shared between rows. */
    private static Term text(Type type, Arguments arguments, UnitWriter unit) {
        ColumnKernel kernel = input -> BytesColumn.of(input.rowCount(), (row, result) -> {
            long length = input.longs(0).getLong(row);
            StringTerms.checkSize(length < 0 ? Long.MAX_VALUE : length);
            SplittableRandom random = new SplittableRandom(input.longs(1).getLong(row));
            for (long i = 0; i < length; i++) {
                unit.write(random, result);
            }
        });
        return Terms.kernel(type, kernel, Casts.to(UINT64, arguments.get(0)), arguments.call("rand64"));
    }

    private static void writeByte(SplittableRandom random, BytesColumn result) {
        result.write((byte) random.nextInt());
    }

    private static void writeCharacter(SplittableRandom random, BytesColumn result) {
        int point = random.nextInt(StringTerms.FIRST_STRAY - SURROGATES);
        result.write(Bytes.of(Character.toString(point < Character.MIN_SURROGATE ? point : point + SURROGATES)));
    }
}
