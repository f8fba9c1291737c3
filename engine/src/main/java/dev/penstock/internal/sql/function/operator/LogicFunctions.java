package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.FOLDS_TO_CONSTANT;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.CONDITION;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;

import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Logic with three values: NULL is unknown. */
public final class LogicFunctions {
    /** The functions that people guard with an earlier condition, as in {@code n != 0 AND intDiv(1, n)}. */
    private static final Pattern FAILING_ON_NUMBERS =
            Pattern.compile("intDiv|modulo|positiveModulo|divide|throwIf|accurateCast");

    private static final Pattern FAILING_ON_TEXT =
            Pattern.compile("CAST|(to|parse|IPv)[A-Z46].*(?<!OrNull|OrZero|OrDefault)");

    public static final List<FunctionDefinition> ROWS = List.of(
            connective("and", " AND ", "FALSE"),
            connective("or", " OR ", "TRUE"),
            scalar("xor")
                    .takes(CONDITION, CONDITION)
                    .repeated(CONDITION)
                    .with(PROPAGATES_NULLS, DROPS_LOW_CARDINALITY)
                    .by(arguments -> Terms.condition(
                            result(arguments),
                            "(" + Terms.holes(arguments.count(), "CAST({%d?} AS INTEGER)", " + ") + ") % 2 = 1",
                            arguments.all())),
            scalar("not")
                    .takes(CONDITION)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(arguments -> Terms.condition(result(arguments), "NOT {0?}", arguments.all())),
            scalar("isNull")
                    .takes(ANY)
                    .with(ANY_CASE, SEES_NULLS, DROPS_LOW_CARDINALITY, FOLDS_TO_CONSTANT)
                    .by(arguments -> nullTest(arguments, "{0} IS NULL", 0)),
            scalar("isNotNull")
                    .takes(ANY)
                    .with(SEES_NULLS, DROPS_LOW_CARDINALITY, FOLDS_TO_CONSTANT)
                    .by(arguments -> nullTest(arguments, "{0} IS NOT NULL", 1)),
            scalar("isZeroOrNull").takes(NUMBER).with(SEES_NULLS).condition("coalesce(NOT {0?}, true)"));

    private LogicFunctions() {}

    private static Term nullTest(Arguments arguments, String sql, long whenNeverNull) {
        return arguments.type(0).isNullable()
                ? Terms.condition(sql, arguments.get(0))
                : new Constant(UINT8, whenNeverNull);
    }

    /**
     * DuckDB may evaluate every operand, so one that can fail is kept from the rows that earlier ones decide. Those
     * before it also stay outside the CASE, where a scan can filter by them.
     */
    private static FunctionDefinition connective(String name, String operator, String deciding) {
        return scalar(name)
                .takes(CONDITION, CONDITION)
                .repeated(CONDITION)
                .with(SEES_NULLS, DROPS_LOW_CARDINALITY, FOLDS_TO_CONSTANT)
                .by(arguments -> {
                    boolean decides = deciding.equals("TRUE");
                    if (arguments.all().stream()
                            .anyMatch(term -> term instanceof Constant constant
                                    && constant.value() instanceof Long value
                                    && (value != 0) == decides)) {
                        return new Constant(result(arguments), decides ? 1L : 0L);
                    }
                    int count = arguments.count();
                    int safe = IntStream.range(1, count)
                            .filter(i -> mayFail(arguments.get(i)))
                            .findFirst()
                            .orElse(count);
                    Type type = result(arguments);
                    String sql = Terms.holes(safe, "{%d?}", operator);
                    if (safe < count) {
                        sql += operator + "CASE "
                                + Terms.holes(count, "WHEN {%d?} IS " + deciding + " THEN " + deciding, " ") + " ELSE "
                                + Terms.holes(count, "{%d?}", operator) + " END";
                    }
                    return Terms.condition(type, sql, arguments.all());
                });
    }

    private static boolean mayFail(Term term) {
        if (term instanceof Argument argument) {
            return mayFail(argument.source());
        }
        if (!(term instanceof Call call)
                || call.traits().isConstant()
                || call.arguments().isEmpty()) {
            return false;
        }
        Term last = call.arguments().get(call.arguments().size() - 1);
        return (FAILING_ON_NUMBERS.matcher(call.name()).matches()
                        && call.type().bare() != FLOAT64
                        && (!(last instanceof Constant) || last.type().isText()))
                || (FAILING_ON_TEXT.matcher(call.name()).matches()
                        && call.arguments().get(0).type().bare().isText()
                        && !call.type().bare().isText())
                || call.arguments().stream().anyMatch(LogicFunctions::mayFail);
    }

    /** A Nullable Bool does not make the result of AND or OR a Bool. */
    private static Type result(Arguments arguments) {
        Type type = arguments.types().contains(SimpleType.BOOL) ? SimpleType.BOOL : UINT8;
        return arguments.types().stream().anyMatch(Type::isNullable) ? type.nullable() : type;
    }
}
