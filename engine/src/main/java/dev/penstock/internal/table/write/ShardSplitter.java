package dev.penstock.internal.table.write;

import static dev.penstock.spi.ErrorCode.STORAGE_REQUIRES_PARAMETER;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.context.VisibleColumns;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.ViewPipeline.Branch;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Divides the rows of a Distributed table among its shards, as ClickHouse does: each shard has as many slots as its weight,
 * and a row goes to the slot at its key modulo the number of slots.
 */
public final class ShardSplitter {
    private final ViewPipeline from;
    private final List<Branch> branches;
    private final QueryContext context;

    private ShardSplitter(ViewPipeline from, List<Branch> branches, QueryContext context) {
        this.from = from;
        this.branches = branches;
        this.context = context;
    }

    /** Hands each shard's branch its rows, in their order. It does nothing for a table without shards. */
    static void split(ViewPipeline from, Block block, QueryContext context, BiConsumer<Branch, Block> shares) {
        List<Branch> branches = from.branches().stream()
                .filter(branch -> branch.shard() != null)
                .toList();
        if (!branches.isEmpty()) {
            new ShardSplitter(from, branches, context).split(block, shares);
        }
    }

    /** Refuses a key that is not an integer. */
    public static Term keyOf(Expression key, VisibleColumns rows, AnalysisContext context) {
        Term term = Analyzer.expressions(List.of(key), rows, context).get(0);
        if (!(term.type().withoutLowCardinality() instanceof IntegerType)) {
            throw new PenstockException(
                    TYPE_MISMATCH,
                    "The sharding key has type " + term.type()
                            + ", and must be an integer of up to 64 bits. Hash it, as in cityHash64(...)");
        }
        return term;
    }

    private void split(Block block, BiConsumer<Branch, Block> shares) {
        long chosen = context.settings().get(QuerySettings.INSERT_SHARD_ID);
        Optional<Expression> key = context.storages().of(from.table().engine()).shardingKey(from.table());
        if (chosen != 0) {
            branches.stream()
                    .filter(branch -> requireNonNull(branch.shard()).number() == chosen)
                    .forEach(branch -> shares.accept(branch, block));
        } else if (key.isPresent()) {
            byKey(key.get(), block, shares);
        } else if (context.settings().get(QuerySettings.INSERT_INTO_RANDOM_SHARD)) {
            int[] slots = slots();
            shares.accept(branches.get(slots[ThreadLocalRandom.current().nextInt(slots.length)]), block);
        } else {
            throw new PenstockException(
                    STORAGE_REQUIRES_PARAMETER,
                    from.table().name()
                            + " has several shards and no sharding key. Create it with one, such as rand(), or set insert_shard_id");
        }
    }

    private void byKey(Expression key, Block block, BiConsumer<Branch, Block> shares) {
        Plan plan = from.plans()
                .get(key, () -> BlockInput.of(from.table(), block), context, (newRows, dependencies) -> {
                    TableInput rows = newRows.get();
                    Term term = keyOf(
                            key,
                            rows,
                            dependencies.watch(context.in(from.table().name().requireDatabase())));
                    return Plan.of(rows.relation(), List.of(term));
                });
        LongColumn keys = (LongColumn) context.executor().collect(plan).column(0);
        // A negative key counts as the unsigned number with the same 32 or 64 bits.
        long mask = ((IntegerType) plan.variables().get(0).type().bare()).bits() == Long.SIZE ? -1 : 0xFFFF_FFFFL;
        int[] slots = slots();
        List<IntStream.Builder> rows =
                Stream.generate(IntStream::builder).limit(branches.size()).toList();
        for (int row = 0; row < block.rowCount(); row++) {
            rows.get(slots[(int) Long.remainderUnsigned(keys.getLong(row) & mask, slots.length)])
                    .add(row);
        }
        for (int i = 0; i < branches.size(); i++) {
            int[] own = rows.get(i).build().toArray();
            if (own.length > 0) {
                shares.accept(branches.get(i), own.length == block.rowCount() ? block : block.take(own));
            }
        }
    }

    /** The index of each slot's branch. A weight changes without DDL, so it is the snapshot's and not the pipeline's. */
    private int[] slots() {
        Map<String, Integer> weights =
                Shard.allOf(context.snapshot()).stream().collect(Collectors.toMap(Shard::name, Shard::weight));
        int[] slots = IntStream.range(0, branches.size())
                .flatMap(i -> IntStream.generate(() -> i)
                        .limit(weights.getOrDefault(
                                requireNonNull(branches.get(i).shard()).name(), 0)))
                .toArray();
        if (slots.length == 0) {
            throw new PenstockException(
                    ErrorCode.INVALID_CONFIG_PARAMETER, "Every shard has shard_weight 0, so none takes rows");
        }
        return slots;
    }
}
