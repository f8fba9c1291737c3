package dev.penstock.internal.exec.remote;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.penstock.internal.base.file.PinnedFiles;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Barrier;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.UsedVariables;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Decides what is fetched for the scans of remote files. The plan first loses every column that its result does not need.
 * A scan then names just the columns that are fetched, so whatever DuckDB's optimizer does, it cannot come to another.
 */
public final class RemoteScans {
    private final UsedVariables used = new UsedVariables();

    private RemoteScans() {}

    /** It leaves a plan of local files as it is, and does not enter subqueries. */
    public static Relation withoutUnusedColumns(Relation relation, List<Variable> outputs) {
        if (!readsRemoteFile(relation)) {
            return relation;
        }
        RemoteScans scans = new RemoteScans();
        scans.used.addRepeatedly(relation, outputs);
        return scans.narrow(relation);
    }

    /** The newest files come first, since a merge is most likely to take those away. */
    public static void pin(PartScan scan, PinnedFiles pins) {
        for (ScannedFile file : Lists.reverse(scan.files())) {
            if (file.remote() != null) {
                pins.add(file.remote().pin(scan.variables().keySet(), file.ranges()));
            }
        }
    }

    private static boolean readsRemoteFile(Relation relation) {
        return relation instanceof PartScan scan
                ? scan.files().stream().anyMatch(file -> file.remote() != null)
                : relation.children().stream().anyMatch(RemoteScans::readsRemoteFile);
    }

    private Relation narrow(Relation node) {
        if (node instanceof PartScan scan) {
            return new PartScan(
                    scan.files(),
                    scan.fields(),
                    new TreeMap<>(Maps.filterValues(scan.variables(), used::contains)),
                    scan.sequence());
        }
        if (node instanceof Project project) {
            return narrowLike(project, project);
        }
        if (node instanceof UnionAll union) {
            return union.mapChildren(branch -> narrowLike(union.branches().get(0), (Project) branch));
        }
        if (node instanceof Extend extend) {
            return Extend.of(narrow(extend.input()), usedIn(extend, extend));
        }
        if (node instanceof Barrier barrier) {
            return new Barrier(
                    narrow(barrier.input()),
                    barrier.variables().stream().filter(used::contains).toList());
        }
        return node.mapChildren(this::narrow);
    }

    private Project narrowLike(Project model, Project project) {
        return new Project(narrow(project.input()), usedIn(model, project));
    }

    /** The node's assignments at the positions at which the model's are used. */
    private List<Assignment> usedIn(Relation model, Relation node) {
        return IntStream.range(0, model.assignments().size())
                .filter(i -> used.contains(model.assignments().get(i).variable()))
                .mapToObj(node.assignments()::get)
                .toList();
    }
}
