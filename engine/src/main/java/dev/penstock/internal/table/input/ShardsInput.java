package dev.penstock.internal.table.input;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.context.ClusterFunction;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.AggregateProjection;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanSampler;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermRewriter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The rows of one table of each shard, as a UNION ALL with the variables of the first. Each shard prunes, samples and
 * collapses its rows by itself.
 */
public final class ShardsInput implements TableInput {
    private static final Field SHARD_NUMBER = new Field("_shard_num", IntegerType.UINT32);
    private static final Field HOST_NAME = new Field(ClusterFunction.HOST_NAME, SimpleType.STRING);

    /** All have the same columns. */
    public record ShardRows(int number, Host host, TableInput rows) {}

    /** The virtual columns that say where a row is from. */
    private final List<Field> origins;

    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private List<ShardRows> shards;

    /** There is at least one shard. */
    public ShardsInput(List<ShardRows> shards, boolean spansNodes) {
        this.shards = shards;
        this.origins = (spansNodes ? Stream.of(SHARD_NUMBER, HOST_NAME) : Stream.of(SHARD_NUMBER))
                .filter(origin ->
                        columns().stream().noneMatch(column -> column.name().equals(origin.name())))
                .toList();
    }

    private TableInput first() {
        return shards.get(0).rows();
    }

    private Stream<TableInput> inputs() {
        return shards.stream().map(ShardRows::rows);
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return first().columns();
    }

    @Override
    public List<Field> virtualColumns() {
        Stream<Field> shared = first().virtualColumns().stream()
                .filter(field ->
                        inputs().allMatch(input -> input.virtualColumns().contains(field)));
        return Stream.concat(origins.stream(), shared).distinct().toList();
    }

    private boolean isOrigin(String column) {
        return origins.stream().anyMatch(origin -> origin.name().equals(column));
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, name -> {
            shards.forEach(shard -> valueOf(name, shard));
            return isOrigin(name) ? Variable.fresh(typeOf(name)) : first().variable(name);
        });
    }

    private Term valueOf(String column, ShardRows shard) {
        if (isOrigin(column)) {
            return column.equals(SHARD_NUMBER.name())
                    ? new Constant(SHARD_NUMBER.type(), (long) shard.number())
                    : Constant.of(shard.host().profile().hostName());
        }
        if (shard.rows().columns().stream().anyMatch(each -> each.name().equals(column) && !each.isStored())) {
            throw new PenstockException(
                    ErrorCode.THERE_IS_NO_COLUMN,
                    "Column " + SqlQuoting.name(column) + " is not stored on "
                            + shard.host().name() + ", as it is on other shards");
        }
        Variable own = shard.rows().variable(column);
        return own.type().equals(typeOf(column)) ? own : Casts.to(typeOf(column), own);
    }

    @Override
    public TableInput sampled(SampleClause sample) {
        shards = shards.stream()
                .map(shard ->
                        new ShardRows(shard.number(), shard.host(), shard.rows().sampled(sample)))
                .toList();
        return this;
    }

    @Override
    public boolean applyPrewhere(Supplier<Term> condition) {
        Supplier<Term> shared = Suppliers.memoize(condition::get);
        boolean isApplied = true;
        for (ShardRows shard : shards) {
            isApplied &= shard.rows().applyPrewhere(() -> on(shard, shared.get()));
        }
        return isApplied;
    }

    private Term on(ShardRows shard, Term term) {
        Map<Term, Term> values = new HashMap<>();
        variables.forEach((name, variable) -> values.put(variable, valueOf(name, shard)));
        return new TermRewriter(each -> each instanceof Variable ? values.getOrDefault(each, each) : each)
                .rewrite(term);
    }

    /** One shard's plan serves as it is, unless the query asks where its rows are from. */
    private boolean isPlain() {
        return shards.size() == 1 && variables.keySet().stream().noneMatch(this::isOrigin);
    }

    /** Where a shard cannot take a condition, as under a row policy, the optimizer carries filters to the scans below instead. */
    private boolean isPrunable() {
        return inputs().noneMatch(input -> input.prunableColumns().isEmpty());
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        if (isPlain()) {
            return first().prunableColumns();
        }
        if (!isPrunable()) {
            return Map.of();
        }
        return Maps.filterKeys(
                variables,
                name -> isOrigin(name)
                        || inputs().allMatch(input -> input.prunableColumns().containsKey(name)));
    }

    @Override
    public Relation relation() {
        boolean isPrunable = isPrunable();
        return union(
                        shards,
                        shard -> Optional.of(
                                isPrunable
                                        ? shard.rows().relation()
                                        : shard.rows().scan()))
                .orElseThrow();
    }

    @Override
    public Relation relation(ScanCondition condition) {
        List<ShardRows> wanted = wanted(condition);
        return union(
                        wanted.isEmpty() ? shards.subList(0, 1) : wanted,
                        shard -> Optional.of(shard.rows().relation(condition)))
                .orElseThrow();
    }

    private List<ShardRows> wanted(ScanCondition condition) {
        return shards.stream()
                .filter(shard -> condition.mayHold(test -> !(test.subject() instanceof RowExpression.Input input
                                && input.column().equals(SHARD_NUMBER.name())
                                && isOrigin(input.column()))
                        || test.mayPassIn(ValueRange.of((long) shard.number()))))
                .toList();
    }

    /** A shard that has no sample is left out, since any rows give a valid bound. */
    @Override
    public ScanSampler sampler() {
        return (condition, order, rows) ->
                union(wanted(condition), shard -> shard.rows().sampler().sample(condition, order, rows));
    }

    private Optional<Relation> union(List<ShardRows> chosen, Function<ShardRows, Optional<Relation>> reader) {
        if (isPlain()) {
            return reader.apply(shards.get(0));
        }
        List<Project> branches = chosen.stream()
                .flatMap(shard -> reader.apply(shard).map(rows -> new Project(rows, assignments(shard))).stream())
                .toList();
        return branches.size() > 1
                ? Optional.of(new Relation.UnionAll(branches))
                : branches.stream().<Relation>map(branch -> branch).findFirst();
    }

    private List<Assignment> assignments(ShardRows shard) {
        List<Assignment> assignments = new ArrayList<>();
        variables.forEach((name, variable) -> assignments.add(new Assignment(variable, valueOf(name, shard))));
        // The branches of a union need a column.
        return assignments.isEmpty() ? List.of(Assignment.of(Constant.of(0))) : assignments;
    }

    @Override
    public List<AggregateProjection> aggregateProjections() {
        return isPlain() ? first().aggregateProjections() : List.of();
    }

    @Override
    public boolean isOrdered() {
        return inputs().anyMatch(TableInput::isOrdered);
    }

    @Override
    public OptionalLong rowCount() {
        List<OptionalLong> counts = inputs().map(TableInput::rowCount).toList();
        return counts.stream().allMatch(OptionalLong::isPresent)
                ? OptionalLong.of(
                        counts.stream().mapToLong(OptionalLong::getAsLong).sum())
                : OptionalLong.empty();
    }
}
