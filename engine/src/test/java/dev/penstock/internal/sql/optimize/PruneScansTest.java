package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.PrunableScan;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Window;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.SourcePosition;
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
    private final Term bothAreOne = call("and", call("equals", a, Constant.of(1)), call("equals", b, Constant.of(1)));

    /** What the scans have been told. */
    private final List<String> predicates = new ArrayList<>();

    @Test
    void eachComparisonOfTheKeyWithAConstantReachesTheScan() {
        Term list = new Constant(new ArrayType(INT64), List.of(4L, 5L));

        prune(scan("a", a), call("and", call("less", Constant.of(3), a), call("in", a, list), call("less", a, b)));

        assertThat(predicates).containsExactly("a greater [3]", "a in [4, 5]");
    }

    @Test
    void aComparisonUnderOrPrunesNothing() {
        prune(scan("a", a), call("or", call("equals", a, Constant.of(1)), b));

        assertThat(predicates).isEmpty();
    }

    @Test
    void aKeyThatIsAnExpressionMatchesOnlyTheSameCall() {
        prune(
                scan("tens", call("intDiv", a, Constant.of(10))),
                call(
                        "and",
                        call("equals", call("intDiv", a, Constant.of(10)), Constant.of(1)),
                        call("equals", call("intDiv", a, Constant.of(20)), Constant.of(2)),
                        call("equals", call("modulo", a, Constant.of(10)), Constant.of(3))));

        assertThat(predicates).containsExactly("tens equals [1]");
    }

    @ParameterizedTest
    @CsvSource({"INNER, ab", "LEFT, a", "NEAREST, a", "NEAREST_OR_NONE, a", "FULL, ''"})
    void aJoinPassesComparisonsToTheSidesThatDecideNoOtherMatch(JoinType pairing, String pruned) {
        prune(new Join(scan("a", a), scan("b", b), pairing, Terms.all(List.of())), bothAreOne);

        assertThat(String.join("", predicates).replace(" equals [1]", "")).isEqualTo(pruned);
    }

    @Test
    void aJoinThatKeepsTheFirstMatchPrunesOnlyItsLeftSide() {
        Variable position = Variable.fresh(INT64);
        Join join =
                new Join(new RowPosition(scan("a", a), position), scan("b", b), JoinType.INNER, Terms.all(List.of()));

        prune(new FirstOfGroup(join, List.of(position), List.of()), bothAreOne);

        assertThat(predicates).containsExactly("a equals [1]");
    }

    @Test
    void nodesThatLookAtOtherRowsStopAComparison() {
        prune(new Window(scan("a", a), List.of(Assignment.of(WindowSpec.rowNumber(List.of(), List.of())))), bothAreOne);
        prune(new Limit(scan("a", a), 0, OptionalLong.of(5)), bothAreOne);
        prune(new FirstOfGroup(scan("a", a), List.of(b), List.of()), bothAreOne);

        assertThat(predicates).isEmpty();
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

    private Relation scan(String name, Term key) {
        return new PrunableScan(
                () -> Map.of(new Identifier(List.of(name), SourcePosition.NOWHERE), key), false, given -> {
                    given.forEach(each -> predicates.add(name + " " + each.comparison() + " "
                            + each.values().stream().map(Constant::value).toList()));
                    return new Numbers(Variable.fresh(INT64), 0, 1);
                });
    }

    private static Term call(String name, Term... arguments) {
        List<Term> operands = Stream.of(arguments)
                .<Term>map(each -> new Argument(each.type(), each))
                .toList();
        return Call.of(name, UINT8, operands, Terms.sql(UINT8, name, operands));
    }
}
