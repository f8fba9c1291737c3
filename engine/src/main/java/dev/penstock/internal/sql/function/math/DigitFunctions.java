package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/** Counts the decimal digits of numbers. A Decimal has all the digits of its scale, but no leading zeros. */
public final class DigitFunctions {
    private static final ParameterType DECIMAL = new ParameterType("Decimal", Type::isDecimal);
    private static final ParameterType EXACT = new ParameterType(
            "Integer or Decimal", type -> type.isInteger() || type.isDecimal() || type instanceof WideIntegerType);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("countDigits").takes(EXACT).kernel(UINT8, input -> digitCounts(input, 1)),
            scalar("isDecimalOverflow").takes(DECIMAL).optional(INTEGER).by(DigitFunctions::overflows));

    private DigitFunctions() {}

    private static Term overflows(Arguments arguments) {
        long precision = arguments.count() > 1
                ? arguments.constantLong(1)
                : ((DecimalType) arguments.type(0)).storagePrecision();
        return Terms.condition(
                "{0} > {1}",
                Terms.kernel(UINT8, input -> digitCounts(input, 0), arguments.get(0)), Constant.of(precision));
    }

    private static Column digitCounts(KernelInput input, int digitsOfZero) {
        Type type = input.type(0);
        return LongColumn.of(input.rowCount(), row -> {
            BigInteger digits = BoxedNumberConversions.unscaled(type, input.get(0, row));
            return digits.signum() == 0 ? digitsOfZero : new BigDecimal(digits).precision();
        });
    }
}
