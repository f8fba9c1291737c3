package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.INT64;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.StoredListAccess.Reader;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermRewriter;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spares DuckDB the reading of stored arrays and maps, of which it copies every element. For {@code m['key']}, {@code has(a,
 * 'value')}, {@code mapKeys(m)} and the like, the scan gives each row's position instead, and a kernel finds the result at that
 * position in the files. That is fast only for rows in the order of the files, so the rule stops at the first step above
 * the scan that may reorder them. DuckDB still reads a list that is used in any other way.
 */
final class ReadListsInJava implements Rule {
    /** DuckDB reads smaller files in about the time that this takes to prepare. */
    private static final long LEAST_FILE_ROWS = 10_000;

    @Override
    public Plan apply(Plan plan) {
        return new Plan(visit(plan.relation()), plan.outputs());
    }

    private static Relation visit(Relation node) {
        List<Relation> steps = new ArrayList<>();
        Relation below = node;
        for (; isRowByRow(below); below = below.children().get(0)) {
            steps.add(0, below);
        }
        if (below instanceof TableRead read && read.input() instanceof PartScan scan && isWorthwhile(scan, steps)) {
            return new Rewrite(read, scan).of(node, steps);
        }
        return node.mapChildren(ReadListsInJava::visit);
    }

    private static boolean isRowByRow(Relation node) {
        return (node instanceof Filter || node instanceof Extend || node instanceof Project || node instanceof Unnest)
                && !Relations.hasSubquery(node);
    }

    /** DuckDB joins the steps of a correlated subquery with the outer query's rows, and that reorders them. */
    private static boolean isWorthwhile(PartScan scan, List<Relation> steps) {
        if (scan.sequence() != null
                || scan.variables().values().stream()
                        .noneMatch(variable -> variable.type().isArrayOrMap())
                || scan.files().stream()
                                .mapToLong(Relation.ScannedFile::fileRows)
                                .sum()
                        < LEAST_FILE_ROWS) {
            return false;
        }
        Set<Long> own = Stream.concat(
                        scan.variables().values().stream(),
                        steps.stream()
                                .flatMap(step -> step.assignments().stream())
                                .map(Assignment::variable))
                .map(Variable::id)
                .collect(Collectors.toSet());
        return own.containsAll(
                TermTraits.of(steps.stream().flatMap(Relations::terms).toList(), false)
                        .variables());
    }

    /** A column of the scan that Java can read. */
    private record StoredList(Variable scanned, Reader reader) {}

    /** The rewrite of the steps above one scan. */
    private static final class Rewrite {
        private final TableRead read;
        private final PartScan scan;
        private final Variable position = Variable.fresh(INT64);
        private final Set<Variable> readInJava = new HashSet<>();
        /** The columns of the current step's input that are a stored list as it is. */
        private Map<Variable, StoredList> lists = new HashMap<>();

        Rewrite(TableRead read, PartScan scan) {
            this.read = read;
            this.scan = scan;
            Maps.filterValues(scan.variables(), variable -> variable.type().isArrayOrMap())
                    .forEach((field, variable) -> read.lists()
                            .open(scan, field)
                            .ifPresent(reader -> lists.put(variable, new StoredList(variable, reader))));
        }

        /** The node is the last of the steps. */
        Relation of(Relation node, List<Relation> steps) {
            Relation rows = read;
            for (Relation step : steps) {
                rows = rewrite(step, rows);
            }
            if (readInJava.isEmpty()) {
                return node;
            }
            Set<Integer> fields = Set.copyOf(
                    Maps.filterValues(scan.variables(), readInJava::contains).keySet());
            List<Relation.ScannedFile> files =
                    scan.files().stream().map(file -> file.withLists(fields)).toList();
            TableRead positioned = new TableRead(
                    new PartScan(files, scan.fields(), scan.variables(), position),
                    read.report().readThrough(position, readInJava));
            // The position must not be among the columns that the node passes on.
            return new Project(
                    rows.rewrite(each -> each instanceof TableRead ? positioned : each),
                    Relations.columns(node)
                            .map(column -> new Assignment(column, column))
                            .toList());
        }

        private Relation rewrite(Relation step, Relation input) {
            TermRewriter rewriter = new TermRewriter(term -> term instanceof Call call ? rewrite(call) : term);
            Relation result = step.map(unused -> input, term -> readsList(term) ? rewriter.rewrite(term) : term);
            Map<Variable, StoredList> next = step instanceof Project ? new HashMap<>() : new HashMap<>(lists);
            for (Assignment assignment : step.assignments()) {
                Variable variable = assignment.variable();
                next.keySet().removeIf(other -> other.id() == variable.id());
                if (!(step instanceof Unnest)
                        && assignment.term() instanceof Variable source
                        && source.type().equals(variable.type())
                        && lists.containsKey(source)) {
                    next.put(variable, lists.get(source));
                }
            }
            lists = next;
            return result instanceof Project project
                    ? new Project(
                            input,
                            Stream.concat(project.assignments().stream(), Stream.of(new Assignment(position, position)))
                                    .toList())
                    : result;
        }

        private boolean readsList(Term term) {
            Set<Long> variables = term.traits().variables();
            return lists.keySet().stream().anyMatch(list -> variables.contains(list.id()));
        }

        private Term rewrite(Call call) {
            StoredList list =
                    !call.arguments().isEmpty() && Terms.source(call.arguments().get(0)) instanceof Variable given
                            ? lists.get(given)
                            : null;
            Pick pick = list == null ? null : pick(call, list.scanned().type());
            if (list == null || pick == null) {
                return call;
            }
            readInJava.add(list.scanned());
            return Terms.kernel(call.type(), new PickKernel(list.reader(), pick), position);
        }
    }

    private interface Pick {
        Column from(Reader reader, LongColumn rows);
    }

    private static @Nullable Pick pick(Call call, Type list) {
        if (call.arguments().size() == 1) {
            return switch (call.name()) {
                case "length" -> Reader::lengths;
                case "mapKeys" -> (reader, rows) -> reader.leaf(rows, 0);
                case "mapValues" -> (reader, rows) -> reader.leaf(rows, 1);
                default -> null;
            };
        }
        int leaf = call.name().equals("mapContainsValue") ? 1 : 0;
        Type searched = list instanceof MapType map ? (leaf == 0 ? map.key() : map.value()) : Types.element(list);
        if (!(searched.withoutLowCardinality() == SimpleType.STRING
                && call.arguments().get(1) instanceof Constant constant
                && constant.type() == SimpleType.STRING
                && constant.value() instanceof Bytes value)) {
            return null;
        }
        return switch (call.name()) {
            case "has", "mapContainsValue" -> (reader, rows) -> reader.contains(rows, leaf, value);
            case "arrayElement" -> (reader, rows) -> reader.valuesOf(rows, value);
            default -> null;
        };
    }

    private record PickKernel(Reader reader, Pick pick) implements ColumnKernel {
        @Override
        public Column compute(KernelInput input) {
            return pick.from(reader, input.longs(0));
        }

        /** This keeps DuckDB from moving the call above a join, where the rows may come in any order. */
        @Override
        public boolean hasSideEffects() {
            return true;
        }
    }
}
