package dev.penstock.internal.exec.shred;

import static dev.penstock.internal.sql.syntax.Operator.PLUS;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.plan.UsedVariables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Replaces a scan of files that have shredded paths by scans of the files' own fields, from which the documents are assembled. */
final class ShreddedScans {
    private ShreddedScans() {}

    static boolean readsShreddedColumn(PartScan scan) {
        return scan.files().stream()
                .flatMap(file -> file.shredding().paths().stream())
                .anyMatch(each -> scan.variables().containsKey(each.column()));
    }

    /** Neighbouring files with the same paths share a scan. */
    static Relation assembled(PartScan scan) {
        List<ScannedFile> files = scan.files();
        List<Project> runs = new ArrayList<>();
        for (int first = 0, end = 0; first < files.size(); first = end) {
            List<ShreddedPath> paths = files.get(first).shredding().paths();
            while (end < files.size() && files.get(end).shredding().paths().equals(paths)) {
                end++;
            }
            runs.add(run(scan, files.subList(first, end), first));
        }
        return runs.size() == 1 ? runs.get(0) : new UnionAll(runs);
    }

    /** DuckDB would not assemble such a document either, but it takes milliseconds to parse and bind the call. */
    static Relation withoutUnusedAssembly(Relation relation, List<Variable> outputs) {
        UsedVariables used = new UsedVariables();
        used.add(relation, outputs);
        return relation.rewrite(node -> {
            if (!(node instanceof Project project && project.input() instanceof PartScan scan)) {
                return node;
            }
            List<Assignment> assignments = project.assignments().stream()
                    .map(each -> DocumentAssemblyCall.of(each.term())
                            .filter(unused -> !used.contains(each.variable()))
                            .map(assembly -> new Assignment(each.variable(), assembly.buckets()))
                            .orElse(each))
                    .toList();
            Set<Long> read = TermTraits.of(Lists.transform(assignments, Assignment::term), false)
                    .variables();
            Map<Integer, Variable> kept = Maps.filterValues(scan.variables(), variable -> read.contains(variable.id()));
            return new Project(new PartScan(scan.files(), scan.fields(), kept, scan.sequence()), assignments);
        });
    }

    private static Project run(PartScan scan, List<ScannedFile> files, long filesBefore) {
        Shredding shredding = files.get(0).shredding();
        Set<ShreddedPath> mixed = files.stream()
                .flatMap(file -> file.shredding().mixed().stream())
                .collect(Collectors.toSet());
        List<Field> fields = shredding.fileFields(scan.fields());
        Map<Integer, Variable> read = new TreeMap<>();
        IntFunction<Term> field = index -> read.computeIfAbsent(
                index, unused -> Variable.fresh(fields.get(index).type()));
        Map<Integer, List<ShreddedPath>> byColumn = shredding.byColumn();
        List<Assignment> assignments = new ArrayList<>();
        scan.variables().forEach((column, variable) -> {
            Term value = field.apply(column);
            List<ShreddedPath> paths = byColumn.get(column);
            if (paths != null) {
                int first = scan.fields().size() + shredding.paths().indexOf(paths.get(0));
                List<Term> columns = IntStream.range(first, first + paths.size())
                        .mapToObj(field)
                        .toList();
                value = DocumentAssemblyCall.call(variable.type(), value, columns, paths, mixed);
            }
            assignments.add(new Assignment(variable, value));
        });
        Variable position = null;
        if (scan.sequence() != null) {
            position = Variable.fresh(IntegerType.INT64);
            assignments.add(new Assignment(
                    scan.sequence(),
                    BasicTerms.arithmetic(position, PLUS, Constant.of(filesBefore << PartScan.ROW_BITS))));
        }
        List<ScannedFile> plain =
                files.stream().map(ScannedFile::withoutShredding).toList();
        return new Project(new PartScan(plain, fields, read, position), assignments);
    }
}
