package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.BasicTerms.isNotDistinct;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.UnmatchedRowDefaults;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Query.Subtotals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the GROUP BY keys and the aggregates of one SELECT, and replaces them with variables in the later clauses.
 */
public final class GroupByCollector {
    private static final Set<String> PLAIN_COUNTS = Set.of("count()", "COUNT()");
    private static final int MAXIMUM_CUBE_KEYS = 8;
    private static final int MAXIMUM_SETS = 1 << MAXIMUM_CUBE_KEYS;

    private final Subtotals subtotals;
    private final boolean usesNulls;
    private final ExpressionVariables inputs = new ExpressionVariables();
    private final Map<String, Assignment> keys = new LinkedHashMap<>();
    private final List<List<Term>> sets = new ArrayList<>();
    private final ExpressionVariables aggregates = new ExpressionVariables();
    private final Map<Variable, Aggregate.NamedCall> calls = new HashMap<>();
    private final Map<Term, Term> inTotals = new HashMap<>();
    private @Nullable Term anyRows;

    /** @param usesNulls whether a key that a subtotal leaves out is NULL, and not the default of its type */
    public GroupByCollector(Subtotals subtotals, boolean usesNulls) {
        this.subtotals = subtotals;
        this.usesNulls = usesNulls;
    }

    /** Adds the keys of GROUP BY, or one of its grouping sets. */
    public void addKeys(List<ResolvedExpression> given) {
        Map<String, Term> set = new LinkedHashMap<>();
        for (ResolvedExpression key : given) {
            set.putIfAbsent(
                    key.identity(),
                    derivesSets() && key.term().traits().isConstant()
                            ? key.term()
                            : keys.computeIfAbsent(key.identity(), unused -> Assignment.of(inputs.add(key)))
                                    .term());
        }
        sets.add(List.copyOf(set.values()));
        requireFewSets(sets.size());
        if (derivesSets()) {
            dropEmptyGroups();
        }
    }

    private boolean derivesSets() {
        return subtotals == Subtotals.ROLLUP || subtotals == Subtotals.CUBE;
    }

    /** In ClickHouse a constant key makes subtotals of its own only in a query that has no aggregate. */
    private List<List<Term>> groupingSets() {
        if (!derivesSets()) {
            return subtotals == Subtotals.NONE ? List.of() : sets;
        }
        List<Term> all = sets.get(0).stream()
                .filter(key -> calls.isEmpty() || !key.traits().isConstant())
                .toList();
        int count = subtotals == Subtotals.ROLLUP ? all.size() + 1 : 1 << Math.min(all.size(), MAXIMUM_CUBE_KEYS + 1);
        requireFewSets(count);
        return IntStream.range(0, count)
                .mapToObj(omitted -> IntStream.range(0, all.size())
                        .filter(key ->
                                subtotals == Subtotals.CUBE ? ((omitted >> key) & 1) == 0 : key < all.size() - omitted)
                        .mapToObj(all::get)
                        .filter(key -> !key.traits().isConstant())
                        .toList())
                .toList();
    }

    private static void requireFewSets(int count) {
        if (count > MAXIMUM_SETS) {
            throw new PenstockException(
                    LIMIT_EXCEEDED,
                    "GROUP BY may make %d grouping sets, which is a CUBE of %d keys"
                            .formatted(MAXIMUM_SETS, MAXIMUM_CUBE_KEYS));
        }
    }

    /** Makes an aggregation without keys return no row for empty input, where it would otherwise return one. */
    public void dropEmptyGroups() {
        Term count = AggregatedRelation.unordered().count();
        anyRows = aggregates.add(new ResolvedExpression(count, "#rows", null));
    }

    /**
     * Replaces an expression that is a key with the key's variable. A constant is kept, because some functions need
     * constant arguments.
     */
    ResolvedExpression substitute(ResolvedExpression resolved) {
        Assignment key = keys.get(resolved.identity());
        if (key == null || resolved.term().traits().isConstant()) {
            return resolved;
        }
        Term value = subtotals == Subtotals.NONE
                ? key.variable()
                : UnmatchedRowDefaults.orDefault(key.variable(), usesNulls);
        return new ResolvedExpression(value, resolved.identity(), null);
    }

    /** The binder gets the arguments as variables or constants. */
    public ResolvedExpression addAggregate(
            String name, List<ResolvedExpression> arguments, Function<List<Term>, Term> binder) {
        List<Term> operands = arguments.stream().map(inputs::operand).toList();
        ResolvedExpression aggregate = ResolvedExpression.of(binder.apply(operands), name, arguments);
        Variable result = aggregates.add(aggregate);
        calls.put(result, new Aggregate.NamedCall(name, operands));
        return new ResolvedExpression(result, aggregate.identity(), null);
    }

    /** Function grouping: a bit for each key, set where a subtotal leaves that key out. */
    public ResolvedExpression omittedKeys(List<ResolvedExpression> arguments) {
        if (arguments.isEmpty()
                || arguments.size() >= Integer.SIZE
                || !arguments.stream().map(ResolvedExpression::identity).allMatch(keys::containsKey)) {
            throw new PenstockException(BAD_ARGUMENTS, "Function grouping takes 1 to 31 keys of GROUP BY");
        }
        Term call =
                BasicTerms.grouping(arguments.stream().<Term>map(inputs::add).toList());
        ResolvedExpression bits = addAggregate("grouping", arguments, operands -> call);
        inTotals.put(bits.term(), new Constant(UINT64, subtotals == Subtotals.NONE ? 0 : (1L << arguments.size()) - 1));
        return bits;
    }

    public boolean isUsed() {
        return !keys.isEmpty() || !aggregates.identities().isEmpty();
    }

    public boolean hasAggregateIn(Term term) {
        return aggregates.areReadBy(term);
    }

    /** What the keys and the aggregates compute from each row. */
    public List<Term> inputs() {
        return inputs.terms();
    }

    /**
     * Plans the aggregation. If the row count is known, a plain {@code count()} is answered without reading the rows.
     */
    public Relation apply(Supplier<Relation> rows, OptionalLong rowCount) {
        if (rowCount.isPresent() && keys.isEmpty() && PLAIN_COUNTS.containsAll(aggregates.identities())) {
            Constant count = new Constant(UINT64, rowCount.getAsLong());
            return new Project(
                    Plan.oneRow(),
                    aggregates.variables().stream()
                            .map(each -> new Assignment(each, count))
                            .toList());
        }
        Relation groups = new Aggregate(
                new Project(rows.get(), inputs.list()),
                List.copyOf(keys.values()),
                aggregates.list(),
                groupingSets(),
                Map.copyOf(calls));
        return anyRows == null ? groups : new Filter(groups, anyRows);
    }

    /** One group of all the rows, or of those whose own groups pass HAVING, with defaults for its keys. */
    public Relation totals(Relation rows, @Nullable UnaryOperator<Relation> having) {
        if (subtotals == Subtotals.GROUPING_SETS || (subtotals != Subtotals.NONE && having != null)) {
            throw PenstockException.unsupported(
                    "WITH TOTALS together with GROUPING SETS, or with subtotals and HAVING,");
        }
        Relation counted = new Project(rows, inputs.list());
        if (having != null) {
            List<Assignment> passed = keys.values().stream()
                    .map(key -> Assignment.of(key.variable()))
                    .toList();
            List<Term> tests = new ArrayList<>();
            keys.values()
                    .forEach(key -> tests.add(
                            isNotDistinct(key.term(), passed.get(tests.size()).variable())));
            counted = new Join(
                    counted,
                    new Project(having.apply(apply(() -> rows, OptionalLong.empty())), passed),
                    JoinType.INNER,
                    Terms.all(tests));
        }
        List<Assignment> values = new ArrayList<>();
        for (Assignment key : keys.values()) {
            Type type = key.variable().type();
            values.add(new Assignment(
                    key.variable(),
                    subtotals == Subtotals.NONE ? Constant.defaultOf(type) : BasicTerms.rawCast(type, Constant.NULL)));
        }
        List<Assignment> computed = aggregates.list().stream()
                .map(each -> new Assignment(each.variable(), inTotals.getOrDefault(each.variable(), each.term())))
                .toList();
        return new Extend(new Aggregate(counted, List.of(), computed), values);
    }
}
