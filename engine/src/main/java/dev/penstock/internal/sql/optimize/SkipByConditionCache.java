package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.optimize.QueryConditionCache.KnownFilter;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lets a filter that is repeated, as a dashboard's are, skip the rows in which it found nothing before. When a filter comes a
 * second time, the rule first runs it alone on the rows that the {@link QueryConditionCache} knows nothing about, and records
 * in which granules any row passes. The query itself could not tell that, because DuckDB adds filters of its own to a scan.
 */
record SkipByConditionCache(FunctionContext environment) implements Rule {
    private static final QueryConditionCache CACHE = new QueryConditionCache();

    /** A granule has 2,048 rows, which is one of DuckDB's vectors. */
    private static final int GRANULE_BITS = 11;

    /** Fewer rows than this are read about as fast as they are examined. */
    private static final long LEAST_ROWS = 100_000;

    /** DuckDB plans a scan for each file that is read in part, and tests each row against all its ranges. */
    private static final int MOST_PARTIAL_FILES = 128;

    private static final int MOST_RANGES = 16;

    @Override
    public Plan apply(Plan plan) {
        return environment.settings().get(QuerySettings.USE_QUERY_CONDITION_CACHE)
                ? new Plan(visit(plan.relation(), false), plan.outputs())
                : plan;
    }

    /** @param mayStopEarly whether a LIMIT above may end the scan, so that examining all its rows could take far longer */
    private Relation visit(Relation node, boolean mayStopEarly) {
        if (node instanceof Filter) {
            List<Relation> steps = new ArrayList<>();
            Relation below = node;
            for (; Relations.isRepeatableStep(below); below = below.children().get(0)) {
                steps.add(0, below);
            }
            // A sequence counts files, so none may be left out.
            if (!steps.isEmpty()
                    && below instanceof TableRead read
                    && read.input() instanceof PartScan scan
                    && scan.sequence() == null) {
                TableRead narrowed =
                        read.report().rows() < LEAST_ROWS ? read : narrow(read, scan, steps, !mayStopEarly);
                return node.rewrite(each -> each instanceof TableRead ? narrowed : each);
            }
        }
        boolean stopsBelow =
                node instanceof Limit || (mayStopEarly && !(node instanceof Sort || node instanceof Aggregate));
        return node.mapChildren(child -> visit(child, stopsBelow));
    }

    private TableRead narrow(TableRead read, PartScan scan, List<Relation> steps, boolean mayExamine) {
        KnownFilter filter = FilterFingerprint.of(scan, steps)
                .flatMap(fingerprint -> CACHE.recall(new QueryConditionCache.Key(
                        read.report().table(),
                        fingerprint,
                        environment.settings().texts())))
                .orElse(null);
        if (filter == null || filter.isGivenUp()) {
            return read;
        }
        if (mayExamine) {
            examine(filter, scan, steps);
        }
        List<ScannedFile> files = new ArrayList<>();
        List<String> parts = new ArrayList<>();
        int partialFiles = 0;
        for (int i = 0; i < scan.files().size(); i++) {
            ScannedFile whole = scan.files().get(i);
            List<RowRange> ranges = CACHE.mayPass(filter, whole);
            if (!ranges.isEmpty()) {
                ScannedFile some = whole.withRows(fewRanges(ranges));
                files.add(
                        2 * some.rowCount() <= whole.rowCount() && partialFiles++ < MOST_PARTIAL_FILES ? some : whole);
                parts.add(read.report().parts().get(i));
            }
        }
        if (files.equals(scan.files())) {
            return read;
        }
        return new TableRead(
                new PartScan(files, scan.fields(), scan.variables(), null),
                read.report().narrowedBy("Query condition cache", parts, rowCount(files)),
                read.lists());
    }

    private void examine(KnownFilter filter, PartScan scan, List<Relation> steps) {
        List<ScannedFile> files = scan.files().stream()
                .filter(file -> !CACHE.unexamined(filter, file).isEmpty())
                .toList();
        if (rowCount(files) < LEAST_ROWS) {
            return;
        }
        List<?> granules;
        try {
            granules =
                    passingGranules(new PartScan(files, scan.fields(), scan.variables(), Variable.fresh(INT64)), steps);
        } catch (DataException e) {
            // The query may have a further filter that keeps it from the failing row.
            filter.giveUp();
            return;
        }
        if ((long) granules.size() << GRANULE_BITS > rowCount(scan.files()) * 3 / 4) {
            filter.giveUp();
            return;
        }
        ListMultimap<Long, RowRange> byFile = ArrayListMultimap.create();
        for (Object granule : granules) {
            long sequence = (Long) granule << GRANULE_BITS;
            long first = sequence & ((1L << PartScan.ROW_BITS) - 1);
            byFile.put(sequence >> PartScan.ROW_BITS, new RowRange(first, first + (1 << GRANULE_BITS)));
        }
        for (int i = 0; i < files.size(); i++) {
            CACHE.record(filter, files.get(i), byFile.get((long) i));
        }
    }

    /** The sequence of each granule with a passing row, without the bits that count the rows in a granule. */
    private List<?> passingGranules(PartScan scan, List<Relation> steps) {
        Variable sequence = requireNonNull(scan.sequence());
        Relation rows = scan;
        for (Relation step : steps) {
            Relation input = rows;
            rows = step instanceof Project project
                    ? new Project(
                            input,
                            Stream.concat(project.assignments().stream(), Stream.of(new Assignment(sequence, sequence)))
                                    .toList())
                    : step.mapChildren(unused -> input);
        }
        Relation granules =
                new Aggregate(rows, List.of(Assignment.of(BasicTerms.shiftRight(sequence, GRANULE_BITS))), List.of());
        return (List<?>) requireNonNull(environment.evaluate(BasicTerms.collect(new Subplan(INT64, granules))));
    }

    /** Closes the smallest gaps until few enough ranges are left. */
    private static List<RowRange> fewRanges(List<RowRange> ranges) {
        List<Integer> starts = Stream.concat(
                        Stream.of(0, ranges.size()),
                        IntStream.range(1, ranges.size())
                                .boxed()
                                .sorted(Comparator.comparingLong(i ->
                                        ranges.get(i - 1).end() - ranges.get(i).first()))
                                .limit(MOST_RANGES - 1))
                .sorted()
                .toList();
        return IntStream.range(1, starts.size())
                .mapToObj(i -> new RowRange(
                        ranges.get(starts.get(i - 1)).first(),
                        ranges.get(starts.get(i) - 1).end()))
                .toList();
    }

    private static long rowCount(List<ScannedFile> files) {
        return files.stream().mapToLong(ScannedFile::rowCount).sum();
    }
}
