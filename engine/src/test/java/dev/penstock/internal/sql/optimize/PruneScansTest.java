package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.PrunableScan;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Relation.Window;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanSampler;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PruneScansTest {
    private final Variable a = Variable.fresh(INT32);
    private final Variable b = Variable.fresh(INT32);
    private final Term aIsOne = call("equals", a, Constant.of(1));
    private final Term bothAreOne = call("and", aIsOne, call("equals", b, Constant.of(1)));

    /** What the scans have been told. */
    private final List<String> conditions = new ArrayList<>();

    @Test
    void eachComparisonOfAColumnWithAConstantReachesTheScan() {
        Term list = new Constant(new ArrayType(INT64), List.of(5L, 4L));
        prune(scan("a", a), call("and", call("less", Constant.of(3), a), call("in", a, list), call("less", a, b)));

        assertThat(conditions).containsExactly("(a > 3 and a in [4, 5])");
    }

    @Test
    void anOrPrunesOnlyIfAllItsOperandsDo() {
        prune(scan("a", a), call("or", aIsOne, b));
        prune(scan("a", a), call("or", bothAreOne, call("greater", a, Constant.of(7))));

        assertThat(conditions).containsExactly("(a in [1] or a > 7)");
    }

    @Test
    void aNotIsMovedIntoTheTests() {
        prune(scan("a", a), call("not", call("or", aIsOne, call("greater", a, Constant.of(7)), b)));
        prune(scan("a", a), call("not", bothAreOne));

        assertThat(conditions).containsExactly("(a not in [1] and a <= 7)");
    }

    @Test
    void aFilterFollowsItsColumnIntoEachBranchOfAUnion() {
        Assignment first = Assignment.of(a);
        prune(
                new UnionAll(List.of(
                        new Project(scan("a", a), List.of(first)),
                        new Project(scan("b", b), List.of(Assignment.of(b))))),
                call("equals", first.variable(), Constant.of(1)));

        assertThat(conditions).containsExactly("a in [1]", "b in [1]");
    }

    @Test
    void aFilterPassesAGroupingOnlyByItsKeys() {
        Assignment key = Assignment.of(a);
        Assignment sum = Assignment.of(new Term.Template(INT32, Term.Template.Form.VOLATILE, "sum({0})", List.of(a)));
        prune(
                new Aggregate(scan("a", a), List.of(key), List.of(sum)),
                call(
                        "and",
                        call("equals", key.variable(), Constant.of(1)),
                        call("less", sum.variable(), Constant.of(5))));

        assertThat(conditions).containsExactly("a in [1]");
    }

    @ParameterizedTest
    @CsvSource({"INNER, ab", "LEFT, a", "NEAREST, a", "NEAREST_OR_NONE, a", "FULL, ''"})
    void aJoinPassesComparisonsToTheSidesThatDecideNoOtherMatch(JoinType pairing, String pruned) {
        prune(new Join(scan("a", a), scan("b", b), pairing, Terms.all(List.of())), bothAreOne);

        assertThat(String.join("", conditions).replace(" in [1]", "")).isEqualTo(pruned);
    }

    @Test
    void aJoinThatKeepsTheFirstMatchPrunesOnlyItsLeftSide() {
        Variable position = Variable.fresh(INT64);
        Join join =
                new Join(new RowPosition(scan("a", a), position), scan("b", b), JoinType.INNER, Terms.all(List.of()));
        prune(new FirstOfGroup(join, List.of(position), List.of()), bothAreOne);

        assertThat(conditions).containsExactly("a in [1]");
    }

    @Test
    void nodesThatLookAtOtherRowsStopAComparison() {
        prune(new Window(scan("a", a), List.of(Assignment.of(WindowSpec.rowNumber(List.of(), List.of())))), bothAreOne);
        prune(new Limit(scan("a", a), 0, OptionalLong.of(5)), bothAreOne);
        prune(new FirstOfGroup(scan("a", a), List.of(b), List.of()), bothAreOne);

        assertThat(conditions).isEmpty();
    }

    private void prune(Relation input, Term condition) {
        Plan pruned = new PruneScans(term -> ((Constant) term).value())
                .apply(new Plan(new Filter(input, condition), List.of()));

        assertThat(pruned.relation())
                .isInstanceOfSatisfying(
                        Filter.class, filter -> assertThat(filter.condition()).isSameAs(condition));
        assertThat(nodes(pruned.relation())).noneMatch(PrunableScan.class::isInstance);
    }

    private static Stream<Relation> nodes(Relation node) {
        return Stream.concat(Stream.of(node), node.children().stream().flatMap(PruneScansTest::nodes));
    }

    private Relation scan(String name, Variable column) {
        return new PrunableScan(
                Map.of(name, column),
                false,
                given -> {
                    if (!given.equals(ScanCondition.ALWAYS)) {
                        conditions.add(text(name, given));
                    }
                    return new Numbers(Variable.fresh(INT64), 0, 1);
                },
                ScanSampler.NONE);
    }

    private static String text(String column, ScanCondition condition) {
        if (condition instanceof ScanCondition.All all) {
            return all.operands().stream().map(each -> text(column, each)).collect(joining(" and ", "(", ")"));
        }
        if (condition instanceof ScanCondition.Any any) {
            return any.operands().stream().map(each -> text(column, each)).collect(joining(" or ", "(", ")"));
        }
        if (condition instanceof ScanCondition.Bound bound) {
            return column + (bound.isUpper() ? " <" : " >") + (bound.isIncluded() ? "= " : " ") + bound.value();
        }
        ScanCondition.In in = (ScanCondition.In) condition;
        return column + (in.isNegated() ? " not in " : " in ") + in.values();
    }

    private static Term call(String name, Term... arguments) {
        List<Term> operands = Stream.of(arguments)
                .<Term>map(each -> new Argument(each.type(), each))
                .toList();
        return Call.of(name, UINT8, operands, Terms.sql(UINT8, Terms.holes(operands.size(), "{%d}", " "), operands));
    }
}
