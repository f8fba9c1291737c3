package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.UNION_ALL_RESULT_STRUCTURES_MISMATCH;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Concatenate;
import dev.penstock.internal.plan.Relation.Distinct;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Supertypes;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Plans a query: a SELECT, or a union of them. */
final class QueryAnalyzer {
    private QueryAnalyzer() {}

    static Plan analyze(Query query, Surroundings surroundings) {
        return surroundings
                .budget()
                .spend(() -> query instanceof Select select
                        ? new SelectAnalyzer(select, surroundings.entering(select)).plan()
                        : union((Query.Union) query, surroundings));
    }

    /** The names are the first branch's, and so is the WITH that all branches see. */
    private static Plan union(Query.Union union, Surroundings surroundings) {
        Query first = union.branches().get(0);
        Surroundings shared = first instanceof Select select ? surroundings.entering(select) : surroundings;
        List<Plan> branches = new ArrayList<>(List.of(analyze(first, surroundings)));
        union.branches().stream().skip(1).forEach(branch -> branches.add(analyze(branch, shared)));
        List<String> names = branches.get(0).fields().stream().map(Field::name).toList();
        if (branches.stream().anyMatch(branch -> branch.outputs().size() != names.size())) {
            throw new PenstockException(
                    UNION_ALL_RESULT_STRUCTURES_MISMATCH, "The branches of a UNION have different numbers of columns");
        }
        List<Type> types = IntStream.range(0, names.size())
                .mapToObj(i -> Supertypes.of(branches.stream()
                        .map(branch -> branch.variables().get(i).type())
                        .toList()))
                .toList();
        List<Plan> converted = branches.stream()
                .map(branch -> Plan.of(
                        branch.relation(),
                        names,
                        IntStream.range(0, names.size())
                                .mapToObj(i -> Casts.to(
                                        types.get(i), branch.variables().get(i)))
                                .toList()))
                .toList();
        Relation rows = new Concatenate(
                converted.stream().map(branch -> (Project) branch.relation()).toList());
        return new Plan(
                union.distinct() ? new Distinct(rows) : rows, converted.get(0).outputs());
    }
}
