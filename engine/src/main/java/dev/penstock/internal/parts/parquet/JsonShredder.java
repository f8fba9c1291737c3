package dev.penstock.internal.parts.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.dynamic.ShreddedDocuments;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.JsonType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses the paths of a file's JSON columns that get columns of their own, and shreds the file's blocks. A Parquet file has one
 * schema, so the choice rests on a sample of the first block, and on what the parts that the rows come from have chosen.
 */
final class JsonShredder {
    /** For each JSON column. Every path makes the footer larger. */
    private static final int MOST_PATHS = 256;

    private static final int LONGEST_PATH = 200;

    /** A smaller part is read about as fast from its buckets. */
    private static final int FEWEST_ROWS = 1000;

    /** The share of rows in which a path must have the type. */
    private static final double LEAST_SHARE = 0.02;

    private static final int SAMPLED_ROWS = 256;
    private static final int MOST_SAMPLED_VALUES = 100_000;

    private final List<ShreddedPath> paths = new ArrayList<>();
    private final Set<ShreddedPath> mixed = ConcurrentHashMap.newKeySet();

    /** @param known the share of the file's rows in which each of some paths is expected */
    JsonShredder(List<Field> fields, Map<ShreddedPath, Double> known, Block first, int[] rows) {
        for (int column = 0; column < fields.size(); column++) {
            if (fields.get(column).type() instanceof JsonType type) {
                int index = column;
                Map<ShreddedPath, Double> shares =
                        new HashMap<>(Maps.filterKeys(known, each -> each.column() == index));
                if (rows.length >= FEWEST_ROWS) {
                    sample(column, first.column(column), rows)
                            .forEach((each, share) -> shares.merge(each, share, Math::max));
                }
                paths.addAll(choose(type, shares));
            }
        }
        paths.sort(ShreddedPath.ORDER);
    }

    private static Map<ShreddedPath, Double> sample(int column, Column documents, int[] rows) {
        // Rows at even distances could all be of one kind, if kinds take turns.
        SplittableRandom random = new SplittableRandom(rows.length);
        Multiset<ShreddedPath> counts = HashMultiset.create();
        int sampled = 0;
        for (; sampled < SAMPLED_ROWS && counts.size() < MOST_SAMPLED_VALUES; sampled++) {
            JsonBuckets.paths(documents, rows[random.nextInt(rows.length)])
                    .forEach((path, value) -> counts.add(new ShreddedPath(column, path, DynamicValues.typeOf(value))));
        }
        double total = sampled;
        return Maps.asMap(counts.elementSet(), each -> counts.count(each) / total);
    }

    /** The declared paths and then the most frequent ones, each with its most frequent type. */
    private static List<ShreddedPath> choose(JsonType type, Map<ShreddedPath, Double> shares) {
        Predicate<ShreddedPath> isDeclared = each -> type.typedPaths().containsKey(each.path());
        List<ShreddedPath> ranked = shares.keySet().stream()
                .filter(each -> requireNonNull(shares.get(each)) >= LEAST_SHARE
                        && each.path().length() <= LONGEST_PATH
                        && ValueOrder.supports(each.type()))
                .sorted(Comparator.comparing((ShreddedPath each) -> -requireNonNull(shares.get(each)))
                        .thenComparing(ShreddedPath.ORDER)
                        .thenComparing(each -> each.type().toString()))
                .toList();
        Map<String, ShreddedPath> byPath = new LinkedHashMap<>();
        ranked.forEach(each -> byPath.putIfAbsent(each.path(), each));
        return Stream.concat(
                        byPath.values().stream().filter(isDeclared),
                        byPath.values().stream().filter(isDeclared.negate()).limit(type.maxPaths()))
                .limit(MOST_PATHS)
                .toList();
    }

    /** It knows of the mixed paths of the blocks so far. */
    Shredding shredding() {
        return new Shredding(paths, Set.copyOf(mixed));
    }

    /** Gives a block of the {@linkplain Shredding#fileFields file's fields}. */
    Block shred(Block block, Workers workers) {
        List<Column> columns = new ArrayList<>(block.columns());
        shredding().byColumn().forEach((column, own) -> {
            List<Column> shredded = new ShreddedDocuments(own).shred(block.column(column), mixed::add, workers);
            columns.set(column, shredded.get(0));
            columns.addAll(shredded.subList(1, shredded.size()));
        });
        return new Block(columns, block.rowCount());
    }
}
