package dev.penstock.internal.table.query;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.table.input.BlockInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The plans that run on each block of new rows, such as those of views, keys and constraints. Each is made for the
 * first block and then given the later ones. A plan that contains {@code now()} or a join is made again for each block.
 * A cache belongs to one pipeline, and DDL replaces the pipeline with its cache.
 */
public final class PlanCache {
    public interface Planner {
        /** Must analyze in a context from {@link PlanDependencies#watch}, so that the cache learns what the plan reads. */
        Plan plan(Supplier<TableInput> rows, PlanDependencies dependencies);
    }

    /** @param columns the name of the column that each of the variables reads */
    private record Entry(Plan plan, List<Variable> variables, List<String> columns, PlanDependencies dependencies) {
        Plan over(BlockInput rows) {
            BlockScan scan = new BlockScan(rows.block(columns), variables);
            return plan.rewrite(node -> node instanceof BlockScan ? scan : node);
        }
    }

    /** The values are soft, since an idle consumer's plan may be the last user of a dictionary that was loaded again. */
    private final Map<Object, Entry> entries =
            CacheBuilder.newBuilder().softValues().<Object, Entry>build().asMap();

    /** The plan over these rows. The key identifies the view, the sorting key or the constraint that is planned. */
    public Plan get(Object key, Supplier<TableInput> rows, QueryContext context, Planner planner) {
        Entry known = entries.get(key);
        if (known != null && known.dependencies().areCurrent(context) && rows.get() instanceof BlockInput block) {
            return known.over(block);
        }
        List<TableInput> opened = new ArrayList<>();
        PlanDependencies dependencies = new PlanDependencies();
        AtomicReference<@Nullable Supplier<TableInput>> source = new AtomicReference<>(rows);
        Plan plan = planner.plan(
                () -> {
                    TableInput input = requireNonNull(source.get()).get();
                    opened.add(input);
                    return input;
                },
                dependencies);
        if (dependencies.isCacheable() && opened.size() == 1 && opened.get(0) instanceof BlockInput block) {
            entry(plan, block, dependencies).ifPresent(entry -> entries.put(key, entry));
        }
        // A kernel may refer to the context that it was planned in, and must not keep the first block alive that way.
        source.set(null);
        opened.clear();
        return plan;
    }

    /** Empty unless the plan reads those rows and nothing else. The entry keeps none of them alive. */
    private static Optional<Entry> entry(Plan plan, BlockInput rows, PlanDependencies dependencies) {
        Relation leaf = plan.relation();
        while (leaf instanceof Relation.Unary step && !Relations.hasSubquery(step)) {
            leaf = step.input();
        }
        if (!(leaf instanceof BlockScan scan)) {
            return Optional.empty();
        }
        BlockScan empty = new BlockScan(new Block(List.of(), 0), List.of());
        Plan withoutRows = plan.rewrite(node -> node instanceof BlockScan ? empty : node);
        return rows.namesOf(scan.variables())
                .map(names -> new Entry(withoutRows, scan.variables(), names, dependencies));
    }
}
