package dev.penstock.internal.exec.compute;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelAggregate;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermRewriter;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Runs the {@link KernelAggregate}s of one GROUP BY inside DuckDB's, once. DuckDB cannot call an aggregate in Java, so a
 * scalar function below the GROUP BY adds each row to states in Java as its side effect, on all of DuckDB's threads. For
 * a group's first row it returns a handle of the states. The GROUP BY collects each group's handles in a list, and a
 * {@link GroupedKernel} above it merges and finishes their states.
 *
 * <p>Java's groups need only be as fine as DuckDB's, so one function serves all grouping sets. When the states have used
 * up their memory, further rows are left out of them, and the GROUP BY collects those rows' values in a list as well.
 */
public final class JavaAggregation implements AutoCloseable {
    private final AggregateStateMemory memory;
    private final Variable outcome = Variable.fresh(INT64);
    /** What is computed once for each row, and then used both by the function and by the GROUP BY. */
    private final List<Assignment> arguments = new ArrayList<>();

    private final List<Term> operands = new ArrayList<>();
    private final List<GroupedKernel<?>> kernels = new ArrayList<>();
    private final List<Boolean> haveConditions = new ArrayList<>();
    private final List<PartialAggregation> partials = new CopyOnWriteArrayList<>();
    private final int keyCount;
    private final Aggregate rewritten;
    private final boolean isAllInJava;

    public JavaAggregation(Aggregate aggregate, AggregateStateMemory memory) {
        this.memory = memory;
        List<Assignment> keys = new ArrayList<>();
        for (Assignment given : aggregate.keys()) {
            // Grouping sets refer to a key by its term, which must then stay as it is.
            Assignment key =
                    aggregate.sets().isEmpty() ? new Assignment(given.variable(), argument(given.term())) : given;
            keys.add(key);
            // A kernel is not given a row with a NULL argument.
            if (key.term().type().isNullable()) {
                operands.add(Terms.condition("{0} IS NULL", key.term()));
                operands.add(notNull(key.term()));
            } else {
                operands.add(key.term());
            }
        }
        keyCount = operands.size();
        rewritten = replacing(
                new Aggregate(aggregate.input(), keys, aggregate.aggregates(), aggregate.sets()), this::fromStates);
        isAllInJava = replacing(aggregate, call -> Constant.defaultOf(call.type())).aggregates().stream()
                .noneMatch(each -> each.term().traits().isVolatile());
    }

    public static boolean isNeededFor(Aggregate aggregate) {
        return !Terms.find(
                        KernelAggregate.class,
                        aggregate.aggregates().stream().map(Assignment::term).toList())
                .isEmpty();
    }

    /** The plain way, for where DuckDB may group by more than the keys: each kernel gets a list of all its values. */
    public static Aggregate overLists(Aggregate aggregate) {
        return replacing(aggregate, term -> {
            KernelAggregate call = (KernelAggregate) term;
            AggregatedRows rows = AggregatedRelation.unordered();
            Term values = (call.condition() == null ? rows : rows.where(call.condition())).collect(call.value());
            return Terms.kernel(call.type(), call.kernel().overArrays(), values);
        });
    }

    private static Aggregate replacing(Aggregate aggregate, UnaryOperator<Term> change) {
        TermRewriter rewriter = new TermRewriter(term -> term instanceof KernelAggregate ? change.apply(term) : term);
        return new Aggregate(
                aggregate.input(),
                aggregate.keys(),
                aggregate.aggregates().stream()
                        .map(each -> new Assignment(each.variable(), rewriter.rewrite(each.term())))
                        .toList(),
                aggregate.sets());
    }

    private Term fromStates(Term term) {
        KernelAggregate call = (KernelAggregate) term;
        AggregatedRows rows = AggregatedRelation.unordered();
        AggregatedRows leftOut = rows.where(Terms.condition("{0} = " + PartialAggregation.LEFT_OUT, outcome));
        Term value = operand(call.condition() == null ? call.value() : notNull(call.value()));
        if (call.condition() != null) {
            leftOut = leftOut.where(operand(Terms.sql(UINT8, "coalesce({0?}, false)", call.condition())));
        }
        haveConditions.add(call.condition() != null);
        GroupedKernel<?> kernel = new GroupedKernel<>(call.kernel());
        kernels.add(kernel);
        Term handles = rows.where(Terms.condition("{0} >= 0", outcome)).collect(outcome);
        return Terms.kernel(call.type(), kernel, handles, leftOut.collect(value));
    }

    private Term operand(Term term) {
        Term argument = argument(term);
        operands.add(argument);
        return argument;
    }

    private Term argument(Term term) {
        Assignment argument = Assignment.of(term);
        arguments.add(argument);
        return argument.variable();
    }

    private static Term notNull(Term term) {
        Constant filler = Constant.defaultOf(term.type().bare());
        return Terms.sql(filler.type(), "coalesce({0}, {1})", term, filler);
    }

    /** The columns to add to the GROUP BY's input, in steps that each read the one before. */
    public List<List<Assignment>> inputSteps() {
        Term call = KernelCall.of(INT64, new Adder(Map.of()), operands);
        Term added = operands.stream().anyMatch(operand -> operand.type().isNullable())
                ? Terms.sql(INT64, "coalesce({0}, " + PartialAggregation.LEFT_OUT + ")", call)
                : call;
        return List.of(arguments, List.of(new Assignment(outcome, added)));
    }

    /** Which rows the GROUP BY needs. Unless DuckDB has aggregates of its own, those that Java has added are of no use to it. */
    public Optional<Term> rowFilter() {
        return Optional.of(Terms.condition("{0} <> " + PartialAggregation.ADDED, outcome))
                .filter(unused -> isAllInJava);
    }

    /** The GROUP BY, which reads the columns of {@link #inputSteps}. */
    public Aggregate rewritten() {
        return rewritten;
    }

    private final class Adder implements GroupingKernel {
        private final Map<Integer, Column> dictionaries;

        Adder(Map<Integer, Column> dictionaries) {
            this.dictionaries = dictionaries;
        }

        @Override
        public boolean isKey(int argument) {
            return argument < keyCount;
        }

        @Override
        public ColumnKernel withDictionaries(Map<Integer, Column> given) {
            return new Adder(given);
        }

        @Override
        public boolean hasSideEffects() {
            return true;
        }

        @Override
        public Column compute(KernelInput input) {
            List<PartialAggregation.Input> inputs = new ArrayList<>();
            int operand = keyCount;
            for (boolean hasCondition : haveConditions) {
                inputs.add(new PartialAggregation.Input(
                        input.column(operand), hasCondition ? input.longs(operand + 1) : null));
                operand += hasCondition ? 2 : 1;
            }
            List<GroupNumbers.Key> keys = IntStream.range(0, keyCount)
                    .mapToObj(key -> new GroupNumbers.Key(input.column(key), dictionaries.get(key)))
                    .toList();
            PartialAggregation partial = acquirePartial();
            try {
                return new LongColumn(partial.add(keys, inputs, input.rowCount()));
            } finally {
                partial.release();
            }
        }
    }

    /**
     * A thread keeps to the states that its core has cached. Rows that come one after another all reach the same states,
     * even if DuckDB moves their task to another thread, so that results which depend on the order can be repeated.
     */
    private PartialAggregation acquirePartial() {
        for (PartialAggregation partial : partials) {
            if (partial.wasLastUsedByThisThread() && partial.tryAcquire()) {
                return partial;
            }
        }
        for (PartialAggregation partial : partials) {
            if (partial.tryAcquire()) {
                return partial;
            }
        }
        return addPartial();
    }

    private synchronized PartialAggregation addPartial() {
        List<GroupStates<?>> states =
                kernels.stream().<GroupStates<?>>map(GroupedKernel::addPartial).toList();
        PartialAggregation partial = new PartialAggregation(partials.size(), states, memory);
        partials.add(partial);
        return partial;
    }

    /** To be called once DuckDB's statement is closed. */
    @Override
    public void close() {
        partials.forEach(PartialAggregation::giveMemoryBack);
    }
}
