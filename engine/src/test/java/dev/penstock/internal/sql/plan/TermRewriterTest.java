package dev.penstock.internal.sql.plan;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.List;
import org.junit.jupiter.api.Test;

class TermRewriterTest {
    private final Variable before = Variable.fresh(INT64);
    private final Variable after = Variable.fresh(INT64);
    private final TermRewriter renamer = new TermRewriter(term -> before.equals(term) ? after : term);

    @Test
    void anArgumentStaysTheSameObjectInTheCallAndInItsBody() {
        Term term = before;
        // Without sharing, this tree has 2^50 leaves.
        for (int i = 0; i < 50; i++) {
            term = Terms.let(term, value -> Terms.sql(INT64, "{0} + {1}", value, value));
        }

        Call rewritten = (Call) renamer.rewrite(term);

        assertThat(rewritten.body().children().get(1) == rewritten.arguments().get(0))
                .isTrue();
        assertThat(Terms.find(Variable.class, List.of(rewritten))).containsExactly(after);
    }

    @Test
    void itReachesIntoLambdasAndWindows() {
        Term window = new WindowSpec(List.of(before), List.of(SortKey.ascending(before)))
                .call(INT64, "f({0})", Terms.lambda(INT64, unused -> before));

        assertThat(renamer.rewrite(window).traits().variables()).containsExactly(after.id());
    }
}
