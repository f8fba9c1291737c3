package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** The bits that are set in an integer, as a list that starts with the lowest. */
public final class BitListFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("bitmaskToArray").takes(INTEGER).by(arguments -> bits(arguments, true)),
            scalar("bitPositionsToArray").takes(INTEGER).by(arguments -> bits(arguments, false)),
            scalar("bitmaskToList")
                    .takes(INTEGER)
                    .by(arguments -> arguments.call("arrayStringConcat", bits(arguments, true), Constant.of(","))));

    private BitListFunctions() {}

    private static Term bits(Arguments arguments, boolean asPowers) {
        IntegerType type = IntegerType.of(arguments.type(0));
        long mask = -1L >>> (Long.SIZE - type.bits());
        ColumnKernel kernel = input -> {
            LongColumn numbers = input.longs(0);
            LongColumn bits = new LongColumn();
            ArrayColumn result = new ArrayColumn(bits);
            for (int row = 0; row < input.rowCount(); row++) {
                for (long rest = numbers.getLong(row) & mask; rest != 0; rest &= rest - 1) {
                    bits.add(asPowers ? type.wrap(Long.lowestOneBit(rest)) : Long.numberOfTrailingZeros(rest));
                }
                result.endValue();
            }
            return result;
        };
        return Terms.kernel(new ArrayType(asPowers ? type : UINT64), kernel, arguments.get(0));
    }
}
