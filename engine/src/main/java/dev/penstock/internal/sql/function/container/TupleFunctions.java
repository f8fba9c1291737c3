package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TUPLE;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.stream.IntStream;

/** Takes tuples apart and joins them. */
public final class TupleFunctions {
    private static final ParameterType TUPLES =
            new ParameterType("Tuple or Array of them", TupleFunctions::holdsTuples);
    private static final ParameterType SELECTOR =
            new ParameterType("Index or name", type -> type.isInteger() || type == SimpleType.STRING);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("tupleElement")
                    .takes(TUPLES, SELECTOR)
                    .optional(ANY)
                    .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                    .by(arguments -> element(arguments, arguments.get(0))),
            scalar("tupleConcat").takes(TUPLE).repeated(TUPLE).by(TupleFunctions::concat),
            scalar("concat").takes(TUPLE, TUPLE).repeated(TUPLE).by(TupleFunctions::concat),
            scalar("reverse").takes(TUPLE).by(TupleFunctions::reverse),
            scalar("tupleNames")
                    .takes(TUPLE)
                    .with(SEES_NULLS)
                    .by(arguments -> new Constant(
                            new ArrayType(SimpleType.STRING),
                            names(arguments.get(0)).stream().map(Bytes::of).toList())),
            scalar("tupleToNameValuePairs").takes(TUPLE).with(SEES_NULLS).by(TupleFunctions::pairs));

    private TupleFunctions() {}

    private static boolean holdsTuples(Type type) {
        return type instanceof ArrayType array ? holdsTuples(array.element()) : type.bare() instanceof TupleType;
    }

    private static Term element(Arguments arguments, Term given) {
        Term container = Terms.retypedKeepingConstant(given, given.type().withoutLowCardinality());
        if (!(container.type().bare() instanceof TupleType tuple)) {
            Term inner = element(arguments, Variable.fresh(ContainerTerms.element(container)));
            boolean isMissing = arguments.count() > 2 && inner.equals(arguments.get(2));
            return isMissing ? inner : Terms.mapElements(container, each -> element(arguments, each));
        }
        Object selector = arguments.constant(arguments.get(1));
        int size = tuple.elements().size();
        long index = selector instanceof Long number
                ? (number < 0 ? size + number : number - 1)
                : names(container).indexOf(selector.toString());
        if (index >= 0 && index < size) {
            return Terms.element(container, (int) index);
        }
        if (arguments.count() > 2) {
            return arguments.get(2);
        }
        throw new PenstockException(
                selector instanceof Long ? ARGUMENT_OUT_OF_BOUND : BAD_ARGUMENTS,
                tuple + " has no element " + selector);
    }

    private static Term concat(Arguments arguments) {
        return Terms.tuple(arguments.all().stream()
                .flatMap(tuple -> elements(tuple).stream())
                .toList());
    }

    private static Term reverse(Arguments arguments) {
        List<String> names = ((TupleType) arguments.type(0)).names();
        return Terms.tuple(Lists.reverse(elements(arguments.get(0))), Lists.reverse(names));
    }

    private static Term pairs(Arguments arguments) {
        List<Term> elements = elements(arguments.get(0));
        List<String> names = names(arguments.get(0));
        if (elements.stream().map(Term::type).distinct().count() > 1) {
            throw arguments.illegalTypes();
        }
        return arguments.call(
                "array",
                IntStream.range(0, names.size())
                        .mapToObj(i -> Terms.tuple(List.of(Constant.of(names.get(i)), elements.get(i))))
                        .toList());
    }

    private static List<Term> elements(Term tuple) {
        return IntStream.range(0, ((TupleType) tuple.type().bare()).elements().size())
                .mapToObj(i -> Terms.element(ContainerTerms.withoutLowCardinality(tuple), i))
                .toList();
    }

    private static List<String> names(Term tuple) {
        return ((TupleType) tuple.type().bare()).elementNames();
    }
}
