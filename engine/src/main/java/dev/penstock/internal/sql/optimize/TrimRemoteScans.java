package dev.penstock.internal.sql.optimize;

import com.google.common.math.LongMath;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import java.util.ArrayList;
import java.util.List;

/**
 * Leaves a scan just the first rows if a LIMIT takes no others. DuckDB stops a scan early by itself, but the rows of remote
 * files are all fetched before it starts.
 */
final class TrimRemoteScans implements Rule {
    @Override
    public Plan apply(Plan plan) {
        return plan.rewrite(node -> node instanceof Limit limit && limit.count().isPresent()
                ? limit.mapChildren(input -> trim(
                        input,
                        LongMath.saturatedAdd(limit.offset(), limit.count().getAsLong())))
                : node);
    }

    private static Relation trim(Relation node, long rows) {
        if (node instanceof PartScan scan && scan.files().stream().anyMatch(file -> file.remote() != null)) {
            return new PartScan(
                    firstRows(scan.files(), Math.max(1, rows)), scan.fields(), scan.variables(), scan.sequence());
        }
        boolean keepsRows = node instanceof Project
                || node instanceof Extend
                || node instanceof UnionAll
                || node instanceof TableRead;
        return keepsRows ? node.mapChildren(input -> trim(input, rows)) : node;
    }

    private static List<ScannedFile> firstRows(List<ScannedFile> files, long rows) {
        List<ScannedFile> kept = new ArrayList<>();
        long wanted = rows;
        for (int i = 0; i < files.size() && wanted > 0; i++) {
            ScannedFile file = files.get(i);
            kept.add(file.rowCount() <= wanted ? file : file.withRows(firstRanges(file.ranges(), wanted)));
            wanted -= file.rowCount();
        }
        return kept;
    }

    private static List<RowRange> firstRanges(List<RowRange> ranges, long rows) {
        List<RowRange> kept = new ArrayList<>();
        long wanted = rows;
        for (int i = 0; wanted > 0; i++) {
            RowRange range = ranges.get(i);
            long taken = Math.min(wanted, range.end() - range.first());
            kept.add(new RowRange(range.first(), range.first() + taken));
            wanted -= taken;
        }
        return kept;
    }
}
