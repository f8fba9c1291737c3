package dev.penstock.internal.sql.function.container;

import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.LambdaArgument;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The application of a lambda to arrays or a map, in a higher-order function such as {@code arrayMap}. Without a
 * lambda, the elements themselves are the results.
 *
 * @param items the one container, or the arrays zipped
 * @param lambda from an item to its result
 */
record LambdaApplication(Term first, Term items, Lambda lambda, boolean isZipped) {
    static LambdaApplication of(Arguments arguments) {
        List<Term> containers = ContainerTerms.withoutLowCardinality(arguments.all());
        boolean isZipped = containers.size() > 1;
        if (isZipped && arguments.lambda().isEmpty()) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT, "To take several arrays, a function needs a lambda before them");
        }
        Term items = isZipped ? ContainerTerms.zip(containers) : containers.get(0);
        Variable item = Variable.fresh(ContainerTerms.element(items));
        if (item.type() == SimpleType.NOTHING) {
            return new LambdaApplication(items, items, new Lambda(List.of(item), overNothing(arguments, item)), false);
        }
        Term result = arguments
                .lambda()
                .map(lambda -> apply(lambda, List.of(), item, isZipped))
                .orElse(item);
        return new LambdaApplication(
                containers.get(0),
                items,
                new Lambda(List.of(item), ContainerTerms.withoutLowCardinality(result)),
                isZipped);
    }

    /** The array is empty, and most functions do not take its type. A lambda has another type only if it is a constant, a cast or a container. */
    private static Term overNothing(Arguments arguments, Variable item) {
        try {
            Term result = arguments
                    .lambda()
                    .filter(lambda -> lambda.parameterCount() == 1)
                    .map(lambda -> lambda.apply(List.of(item)))
                    .orElse(item);
            boolean hasOwnType = result instanceof Term.Constant
                    || (result instanceof Term.Call call
                            && Set.of("CAST", "array", "map", "tuple").contains(call.name()));
            return hasOwnType ? Term.Constant.defaultOf(result.type()) : item;
        } catch (PenstockException e) {
            return item;
        }
    }

    /** For the functions that mean nothing without a lambda. */
    static LambdaApplication requiringLambda(Arguments arguments) {
        lambdaOf(arguments);
        return of(arguments);
    }

    static LambdaArgument lambdaOf(Arguments arguments) {
        return arguments
                .lambda()
                .orElseThrow(() -> new PenstockException(
                        NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                        "The first argument of this function must be a lambda, such as x -> x > 0"));
    }

    /** A tuple is also spread over the parameters if there is one for each of its elements. */
    static Term apply(LambdaArgument lambda, List<Term> leading, Term item, boolean mustSpread) {
        List<Term> parameters = new ArrayList<>(leading);
        if (item.type() instanceof TupleType tuple && (mustSpread || lambda.parameterCount() > leading.size() + 1)) {
            IntStream.range(0, tuple.elements().size()).forEach(i -> parameters.add(Terms.element(item, i)));
        } else {
            parameters.add(item);
        }
        if (parameters.size() != lambda.parameterCount()) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "The lambda must have " + parameters.size() + " parameters, not " + lambda.parameterCount());
        }
        Term body = lambda.apply(parameters);
        if (body.traits().hasSubquery()) {
            throw PenstockException.unsupported("A subquery inside a lambda");
        }
        return body;
    }

    Term results() {
        return lambda.body().equals(lambda.parameters().get(0))
                ? items
                : Terms.sql(new ArrayType(lambda.type()), "list_transform({0}, {1})", items, lambda);
    }

    /** The operands of a kernel that needs both. They are one operand if the results are the first container itself. */
    List<Term> firstAndResults() {
        Term results = results();
        return results == first ? List.of(first) : List.of(first, results);
    }

    /** The results as an Array(Bool), with false for NULL. */
    Term flags() {
        return Terms.sql(new ArrayType(SimpleType.BOOL), "list_transform({0}, {1?})", items, test());
    }

    /** The elements of the first container for which the result is true. */
    Term filtered() {
        Term kept = Terms.sql(items.type(), "list_filter({0}, {1?})", items, test());
        return isZipped ? ContainerTerms.column(kept, 0) : kept;
    }

    /** The first container in the order of the results. It is stable, and NaN and NULL come last either way. */
    Term sorted(boolean descending) {
        if (ArraySorter.takes(lambda.type())) {
            return KernelCall.of(first.type(), input -> ArraySorter.sort(input, descending), firstAndResults());
        }
        boolean negate = descending && lambda.type().bare().kind() == TypeKind.FLOAT;
        Term keys = negate ? Terms.mapElements(results(), key -> Terms.sql(key.type(), "-{0}", key)) : results();
        String order = descending && !negate ? "DESC" : "ASC";
        return Terms.sql(
                first.type(), "list_select({0}, list_grade_up({1}, '" + order + "', 'NULLS LAST'))", first, keys);
    }

    private Term test() {
        Type type = lambda.type().bare();
        if (!ParameterType.CONDITION.accepts().test(type)) {
            throw new PenstockException(ILLEGAL_TYPE_OF_ARGUMENT, "The lambda must give a condition, not a " + type);
        }
        return lambda.type().isNullable()
                ? new Lambda(lambda.parameters(), Terms.condition("coalesce({0?}, false)", lambda.body()))
                : lambda;
    }
}
