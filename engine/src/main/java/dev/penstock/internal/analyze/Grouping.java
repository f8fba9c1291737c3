package dev.penstock.internal.analyze;

import static dev.penstock.internal.type.IntegerType.UINT64;

import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Aggregate;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/** Collects the keys and the aggregates of one SELECT, and stands variables in for them in the clauses after it. */
final class Grouping {
    private static final Set<String> PLAIN_COUNTS = Set.of("count()", "COUNT()");

    private final Assignments inputs = new Assignments();
    private final Assignments keys = new Assignments();
    private final Assignments aggregates = new Assignments();

    void addKey(Resolved key) {
        keys.add(new Resolved(inputs.add(key), key.identity(), null));
    }

    /** A constant stays one, since functions may need it to be. */
    Resolved substitute(Resolved resolved) {
        return resolved.term().traits().isConstant()
                ? resolved
                : keys.find(resolved.identity())
                        .map(key -> new Resolved(key, resolved.identity(), null))
                        .orElse(resolved);
    }

    /** The binder gets the arguments as variables or constants. */
    Resolved addAggregate(String name, List<Resolved> arguments, Function<List<Term>, Term> binder) {
        List<Term> operands = arguments.stream()
                .map(argument -> argument.term() instanceof Constant ? argument.term() : inputs.add(argument))
                .toList();
        Resolved aggregate = Resolved.of(binder.apply(operands), name, arguments);
        return new Resolved(aggregates.add(aggregate), aggregate.identity(), null);
    }

    boolean isUsed() {
        return !keys.identities().isEmpty() || !aggregates.identities().isEmpty();
    }

    /** The number of rows is given where it is known, and then answers a plain count without reading anything. */
    Relation apply(Relation rows, OptionalLong rowCount) {
        if (rowCount.isPresent() && keys.identities().isEmpty() && PLAIN_COUNTS.containsAll(aggregates.identities())) {
            Constant count = new Constant(UINT64, rowCount.getAsLong());
            return new Project(
                    Plan.oneRow(),
                    aggregates.list().stream()
                            .map(each -> new Assignment(each.variable(), count))
                            .toList());
        }
        return new Aggregate(new Project(rows, inputs.list()), keys.list(), aggregates.list());
    }
}
