package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_FINAL;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.internal.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_FUNCTION;
import static dev.penstock.internal.type.IntegerType.UINT64;
import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation.Numbers;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Source;
import dev.penstock.internal.syntax.Source.FunctionSource;
import dev.penstock.internal.syntax.Source.NamedSource;
import dev.penstock.internal.syntax.Source.QuerySource;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens what stands in FROM. */
final class Sources {
    private Sources() {}

    /** The rows of a FROM, and the names of their columns. */
    record Opened(Input input, Columns columns) {
        Opened(Input input, List<List<String>> qualifiers) {
            this(input, new Columns(input, qualifiers));
        }
    }

    static Opened open(@Nullable Source source, Surroundings surroundings) {
        List<List<String>> qualifiers = new ArrayList<>();
        if (source != null && source.alias() != null) {
            qualifiers.add(List.of(source.alias()));
        }
        if (source instanceof NamedSource named) {
            TableName name = named.name().in(surroundings.context().currentDatabase());
            qualifiers.addAll(List.of(List.of(name.table()), List.of(name.requireDatabase(), name.table())));
            return new Opened(table(named, name, surroundings), qualifiers);
        }
        Plan plan;
        if (source instanceof QuerySource nested) {
            plan = QueryAnalyzer.analyze(nested.query(), surroundings);
        } else if (source instanceof FunctionSource function) {
            plan = tableFunction(function.function(), surroundings);
        } else {
            plan = Plan.of(Plan.oneRow(), List.of("dummy"), List.of(Constant.defaultOf(UINT8)));
        }
        return new Opened(new PlanInput(plan), qualifiers);
    }

    private static Input table(NamedSource source, TableName name, Surroundings surroundings) {
        Surroundings.Named named =
                source.name().database() == null ? surroundings.queries().get(name.table()) : null;
        if (named == null) {
            return surroundings.context().open(name, source.isFinal());
        }
        if (source.isFinal()) {
            throw source.place()
                    .error(ILLEGAL_FINAL, "FINAL cannot apply to a query from WITH. Put it on the table inside");
        }
        return new PlanInput(QueryAnalyzer.analyze(named.query(), named.surroundings()));
    }

    private static Plan tableFunction(Invocation function, Surroundings surroundings) {
        if (!function.name().equalsIgnoreCase("numbers")) {
            throw function.place()
                    .error(
                            UNKNOWN_FUNCTION,
                            "Table function " + Quoting.name(function.name()) + " does not exist or is not supported");
        }
        if (function.arguments().isEmpty() || function.arguments().size() > 2) {
            throw function.place()
                    .error(
                            NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                            "Table function numbers takes a count, or a first number and a count");
        }
        Resolver resolver = new Resolver(surroundings, open(null, surroundings).columns(), new Aliases(Stream.of()));
        List<Long> values = function.arguments().stream()
                .map(argument -> Constants.count(
                        argument,
                        resolver.resolve(argument, null).term(),
                        surroundings.context(),
                        ILLEGAL_TYPE_OF_ARGUMENT))
                .toList();
        Variable number = Variable.fresh(UINT64);
        return new Plan(
                new Numbers(number, values.size() == 2 ? values.get(0) : 0, values.get(values.size() - 1)),
                List.of(new Plan.Output("number", number)));
    }
}
