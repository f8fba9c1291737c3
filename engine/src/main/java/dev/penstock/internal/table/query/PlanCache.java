package dev.penstock.internal.table.query;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The plans that run on each block of new rows, such as those of views, keys and constraints. Each is made for the
 * first block and then given the later ones. A plan that holds only once, as one with {@code now()} or a join does, is made
 * again for each block. The cache must be dropped when a definition or a setting changes.
 */
public final class PlanCache {
    public interface Planner {
        /** It must let the dependencies watch each context that it analyzes in. */
        Plan plan(Supplier<TableInput> rows, PlanDependencies dependencies);
    }

    /** @param columns the name of the column that each of the variables reads */
    private record Entry(Plan plan, List<Variable> variables, List<String> columns, PlanDependencies dependencies) {
        Plan over(BlockInput rows) {
            BlockScan scan = new BlockScan(rows.block(columns), variables);
            return plan.rewrite(node -> node instanceof BlockScan ? scan : node);
        }
    }

    private final Map<Object, Entry> entries = new ConcurrentHashMap<>();

    /** The plan over these rows. The key stands for what the planner plans. */
    public Plan get(Object key, Supplier<TableInput> rows, QueryContext context, Planner planner) {
        Entry known = entries.get(key);
        if (known != null
                && known.dependencies().dictionariesAreCurrent(context)
                && rows.get() instanceof BlockInput block) {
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
        if (!dependencies.holdsOnlyOnce() && opened.size() == 1 && opened.get(0) instanceof BlockInput block) {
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
