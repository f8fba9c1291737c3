package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TUPLE;

import com.google.common.base.CaseFormat;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Products, quotients and remainders of tuples, element by element. */
public final class TupleArithmetic {
    public static final List<FunctionDefinition> ROWS = Stream.of(
                    "Multiply", "Divide", "Modulo", "IntDiv", "IntDivOrZero")
            .flatMap(operation -> Stream.of(
                    scalar("tuple" + operation).takes(TUPLE, TUPLE).by(arguments -> apply(operation, arguments)),
                    scalar("tuple" + operation + "ByNumber")
                            .takes(TUPLE, NUMBER)
                            .by(arguments -> apply(operation, arguments))))
            .toList();

    private TupleArithmetic() {}

    private static Term apply(String operation, Arguments arguments) {
        int size = ((TupleType) arguments.type(0)).elements().size();
        Term right = arguments.get(1);
        if (right.type() instanceof TupleType other && other.elements().size() != size) {
            throw arguments.illegalTypes();
        }
        String function = CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_CAMEL, operation);
        return Terms.tuple(IntStream.range(0, size)
                .mapToObj(i -> arguments.call(
                        function,
                        Terms.element(arguments.get(0), i),
                        right.type() instanceof TupleType ? Terms.element(right, i) : right))
                .toList());
    }
}
