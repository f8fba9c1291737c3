package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.UNION_ALL_RESULT_STRUCTURES_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.analyze.step.JoinAndDistinctOrder;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.IntersectOrExcept;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.Query.SetOperation;
import dev.penstock.internal.sql.syntax.Query.SetOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Plans a query: a SELECT, or a set operation over several. */
final class QueryAnalyzer {
    private QueryAnalyzer() {}

    static Plan analyze(Query query, OuterScope surroundings) {
        return surroundings
                .budget()
                .spend(() -> query instanceof Select select
                        ? new SelectAnalyzer(select, surroundings).plan()
                        : combine((SetOperation) query, surroundings));
    }

    /** The same rows under other names, if any are given. */
    static Plan renamed(Plan plan, List<String> names) {
        if (names.isEmpty()) {
            return plan;
        }
        if (names.size() != plan.outputs().size() || Set.copyOf(names).size() != names.size()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The query has %d columns, which need as many different names, not (%s)"
                            .formatted(plan.outputs().size(), String.join(", ", names)));
        }
        return Plan.of(plan.relation(), names, plan.variables());
    }

    static PenstockException unevenBranches(SetOperation operation) {
        return new PenstockException(
                UNION_ALL_RESULT_STRUCTURES_MISMATCH,
                "The branches of " + operation.operator() + " have different numbers of columns");
    }

    private static Plan combine(SetOperation operation, OuterScope surroundings) {
        OuterScope shared = surroundings.enterSelect(operation.first());
        List<Plan> branches =
                new ArrayList<>(List.of(analyze(operation.branches().get(0), surroundings)));
        operation.branches().stream().skip(1).forEach(branch -> branches.add(analyze(branch, shared)));
        List<String> names = branches.get(0).fields().stream().map(Field::name).toList();
        if (branches.stream().anyMatch(branch -> branch.outputs().size() != names.size())) {
            throw unevenBranches(operation);
        }
        List<List<Term>> columns = IntStream.range(0, names.size())
                .mapToObj(i -> Casts.withCommonType(
                        branches.stream()
                                .map(branch -> branch.variables().get(i))
                                .toList(),
                        unused -> true))
                .map(terms -> Casts.each(Casts.commonType(terms), terms))
                .toList();
        List<Plan> converted = IntStream.range(0, branches.size())
                .mapToObj(i -> Plan.of(
                        branches.get(i).relation(),
                        names,
                        columns.stream().map(terms -> terms.get(i)).toList()))
                .toList();
        List<Project> inputs =
                converted.stream().map(branch -> (Project) branch.relation()).toList();
        List<Plan.Output> outputs = converted.get(0).outputs();
        if (operation.operator() != SetOperator.UNION) {
            return new Plan(
                    new IntersectOrExcept(
                            inputs.get(0),
                            inputs.get(1),
                            operation.operator() == SetOperator.INTERSECT,
                            operation.distinct()),
                    outputs);
        }
        return new Plan(
                operation.distinct()
                        ? JoinAndDistinctOrder.distinct(
                                new UnionAll(inputs), converted.get(0).variables())
                        : new UnionAll(inputs),
                outputs);
    }
}
