package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.CONDITION;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.FUNCTION_THROW_IF_VALUE_IS_NON_ZERO;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Functions that choose one of their arguments. Only the chosen one is evaluated. */
public final class ConditionalFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("if")
                    .takes(CONDITION, ANY, ANY)
                    .with(ANY_CASE, SEES_NULLS, DROPS_LOW_CARDINALITY)
                    .by(arguments -> choose(Casts.withCommonType(arguments.all(), i -> i > 0))),
            scalar("multiIf")
                    .takes(CONDITION, ANY, ANY)
                    .repeated(ANY)
                    .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
                    .by(ConditionalFunctions::multiIf),
            scalar("caseWithExpression")
                    .takes(ANY, ANY, ANY, ANY)
                    .repeated(ANY)
                    .with(SEES_NULLS)
                    .by(ConditionalFunctions::match),
            scalar("transform")
                    .takes(ANY, ARRAY, ARRAY)
                    .optional(ANY)
                    .with(SEES_NULLS)
                    .by(ConditionalFunctions::transform),
            scalar("coalesce").repeated(ANY).with(ANY_CASE, SEES_NULLS).by(ConditionalFunctions::coalesce),
            scalar("ifNull", "nvl").takes(ANY, ANY).with(ANY_CASE, SEES_NULLS).by(ConditionalFunctions::coalesce),
            scalar("nullIf")
                    .takes(ANY, ANY)
                    .with(ANY_CASE, SEES_NULLS)
                    .by(arguments -> Terms.sql(
                            new NullableType(arguments.type(0).bare()),
                            "CASE WHEN {1?} THEN NULL ELSE {0} END",
                            arguments.get(0),
                            arguments.call("equals", arguments.all()))),
            scalar("assumeNotNull").takes(ANY).with(SEES_NULLS).by(ConditionalFunctions::assumeNotNull),
            scalar("ifNotFinite")
                    .takes(NUMBER, ANY)
                    .with(SEES_NULLS)
                    .by(arguments -> choose(
                            List.of(arguments.call("isFinite", arguments.get(0)), arguments.get(0), arguments.get(1)))),
            scalar("throwIf").takes(CONDITION).optional(TEXT).by(ConditionalFunctions::throwIf));

    private ConditionalFunctions() {}

    /** The terms are conditions, each followed by its result, and then the result for all other rows. */
    private static Term choose(List<Term> terms) {
        int last = terms.size() - 1;
        List<Term> branches = IntStream.rangeClosed(0, last)
                .filter(i -> i % 2 == 1 || i == last)
                .mapToObj(terms::get)
                .toList();
        Type type = Casts.commonType(branches);
        StringBuilder sql = new StringBuilder("CASE");
        List<Term> operands = new ArrayList<>();
        for (int i = 0; i < last; i += 2) {
            sql.append(" WHEN {%d?} THEN {%d}".formatted(i, i + 1));
            operands.add(terms.get(i));
            operands.add(branch(type, terms.get(i + 1), branches));
        }
        operands.add(branch(type, terms.get(last), branches));
        return Terms.sql(type, sql + " ELSE {" + last + "} END", operands);
    }

    /** As one of two texts a FixedString keeps its padding, which a cast drops. */
    private static Term branch(Type type, Term term, List<Term> branches) {
        boolean areTwoTexts = branches.size() == 2
                && branches.stream().allMatch(each -> each.type().bare().isText());
        return type.bare() == SimpleType.STRING && areTwoTexts ? term : Casts.to(type, term);
    }

    private static Term multiIf(Arguments arguments) {
        if (arguments.count() % 2 == 0) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function multiIf takes pairs of a condition and a result, and then one more result");
        }
        for (int i = 0; i < arguments.count() - 1; i += 2) {
            if (!CONDITION.accepts().test(arguments.type(i).bare())) {
                throw arguments.illegalTypes();
            }
        }
        return choose(Casts.withCommonType(arguments.all(), i -> i % 2 == 1 || i == arguments.count() - 1));
    }

    private static Term match(Arguments arguments) {
        if (arguments.count() % 2 == 1) {
            throw arguments.illegalTypes();
        }
        // Its results lose the padding of a FixedString, as those of several conditions do.
        List<Term> terms = IntStream.range(1, arguments.count())
                .mapToObj(i -> i % 2 == 1 && i < arguments.count() - 1
                        ? ComparisonFunctions.same(arguments, arguments.get(0), arguments.get(i))
                        : arguments.get(i))
                .toList();
        if (terms.size() > 3) {
            return choose(terms);
        }
        Type type = Casts.commonType(terms.subList(1, 3));
        return choose(List.of(terms.get(0), Casts.to(type, terms.get(1)), Casts.to(type, terms.get(2))));
    }

    private static Term transform(Arguments arguments) {
        Term subject = arguments.get(0);
        List<?> keys = (List<?>) arguments.constant(arguments.get(1));
        List<?> results = (List<?>) arguments.constant(arguments.get(2));
        if (keys.size() != results.size()) {
            throw new PenstockException(BAD_ARGUMENTS, "The two arrays of transform must have one size");
        }
        Type keyType = ((ArrayType) arguments.type(1)).element();
        Type resultType = ((ArrayType) arguments.type(2)).element();
        Term otherwise = arguments.count() > 3 ? arguments.get(3) : subject;
        Type type = Supertypes.of(List.of(resultType, otherwise.type()));
        List<@Nullable Object> from = new ArrayList<>();
        List<@Nullable Object> to = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Optional<Constant> key = ComparedConstants.of(subject.type(), new Constant(keyType, keys.get(i)));
            if (key.isPresent() || keys.get(i) == null) {
                from.add(key.map(Constant::value).orElse(null));
                to.add(results.get(i));
            }
        }
        return Terms.sql(
                type,
                "CASE WHEN list_position({1}, {0}) > 0 THEN list_extract({2}, list_position({1}, {0})) ELSE {3} END",
                subject,
                new Constant(new ArrayType(subject.type().nullable()), from),
                Casts.to(new ArrayType(type), new Constant(arguments.type(2), to)),
                Casts.to(type, otherwise));
    }

    /** Arguments after the first that cannot be NULL do not count, not even for the type. */
    private static Term coalesce(Arguments arguments) {
        List<Term> candidates = new ArrayList<>();
        for (Term term : arguments.all()) {
            if (!term.type().equals(NullableType.NULL)) {
                candidates.add(term);
            }
            if (!term.type().isNullable()) {
                break;
            }
        }
        if (candidates.size() <= 1) {
            return candidates.isEmpty() ? Constant.NULL : candidates.get(0);
        }
        Type common = Casts.commonType(candidates);
        return Terms.sql(
                candidates.get(candidates.size() - 1).type().isNullable() ? common : common.bare(),
                "coalesce(" + Terms.holes(candidates.size(), "{%d}", ", ") + ")",
                candidates.stream()
                        .map(term -> branch(common, term, candidates))
                        .toList());
    }

    private static Term assumeNotNull(Arguments arguments) {
        Type type = arguments.type(0).bare();
        return arguments.type(0).isNullable()
                ? Terms.sql(type, "coalesce({0}, {1})", arguments.get(0), Constant.defaultOf(type))
                : arguments.get(0);
    }

    private static Term throwIf(Arguments arguments) {
        String message =
                arguments.count() > 1 ? arguments.constantText(1) : "Value passed to 'throwIf' function is non-zero";
        return Terms.sql(
                UINT8,
                "CASE WHEN {0?} THEN {1} ELSE 0 END",
                arguments.get(0),
                Terms.failure(UINT8, FUNCTION_THROW_IF_VALUE_IS_NON_ZERO, message));
    }
}
