package dev.penstock.internal.function;

import static dev.penstock.internal.error.ErrorCode.FUNCTION_CANNOT_HAVE_PARAMETERS;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.internal.type.IntegerType.UINT64;
import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Arguments.Extras;
import dev.penstock.internal.function.FunctionRow.Option;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds aggregate calls. Combinators, skipping NULLs and the value for no rows are decided here. */
public final class Aggregates {
    private final Functions functions;
    private final FunctionTable table;

    Aggregates(Functions functions, FunctionTable table) {
        this.functions = functions;
        this.table = table;
    }

    public boolean isAggregate(String name) {
        List<FunctionRow> rows = table.find(name);
        if (!rows.isEmpty()) {
            return rows.get(0).has(Option.AGGREGATE);
        }
        return name.endsWith("If") && isAggregate(withoutIf(name));
    }

    /** The arguments are variables or constants. The result belongs among the aggregates of an {@link Aggregate}. */
    public Term call(String name, List<Term> parameters, List<Term> arguments) {
        return call(name, parameters, arguments, List.of(), null);
    }

    /**
     * The aggregate over a window. Only the SQL and the operands of the window count: the SQL is a whole clause, such as
     * {@code OVER (PARTITION BY {0})}.
     */
    public Term over(String name, List<Term> parameters, List<Term> arguments, Template window) {
        return call(name, parameters, arguments, List.of(), window);
    }

    private Term call(
            String name,
            List<Term> parameters,
            List<Term> arguments,
            List<Term> conditions,
            @Nullable Template window) {
        if (table.find(name).isEmpty()) {
            if (arguments.isEmpty()
                    || !Parameter.CONDITION
                            .accepts()
                            .test(arguments.get(arguments.size() - 1).type().bare())) {
                throw new PenstockException(
                        ILLEGAL_TYPE_OF_ARGUMENT, "The last argument of function " + name + " must be a condition");
            }
            int last = arguments.size() - 1;
            return call(
                    withoutIf(name),
                    parameters,
                    arguments.subList(0, last),
                    Stream.concat(conditions.stream(), Stream.of(arguments.get(last)))
                            .toList(),
                    window);
        }
        FunctionRow row = table.choose(
                name, arguments.stream().map(argument -> argument.type().bare()).toList());
        if (!parameters.isEmpty() && !row.has(Option.PARAMETRIC)) {
            throw new PenstockException(FUNCTION_CANNOT_HAVE_PARAMETERS, "Function " + name + " takes no parameters");
        }
        List<Term> nullable = arguments.stream()
                .filter(argument -> argument.type().isNullable())
                .toList();
        List<Term> tests = Stream.concat(
                        conditions.stream(),
                        nullable.stream().map(argument -> Terms.condition("{0} IS NOT NULL", argument)))
                .toList();
        Term filter =
                tests.isEmpty() ? null : Terms.condition(UINT8, Terms.holes(tests.size(), "{%d?}", " AND "), tests);
        List<Term> operands = arguments.stream()
                .map(argument -> Terms.retyped(argument, argument.type().bare()))
                .toList();
        Arguments call = new Arguments(functions, row.name(), operands, new Extras(null, parameters, filter, window));
        Term body = row.binder().bind(call);
        Type type = nullable.isEmpty() || row.has(Option.NEVER_NULL)
                ? body.type()
                : body.type().nullable();
        if (type.isNullable()) {
            return Terms.sql(type, "CASE WHEN {1} > 0 THEN {0} END", body, call.aggregate(UINT64, "count(*) {filter}"));
        }
        return Terms.sql(type, "coalesce({0}, {1})", body, Constant.defaultOf(type));
    }

    private static String withoutIf(String name) {
        return name.substring(0, name.length() - "If".length());
    }
}
