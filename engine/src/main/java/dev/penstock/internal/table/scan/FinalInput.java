package dev.penstock.internal.table.scan;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.arithmetic;
import static dev.penstock.internal.sql.function.BasicTerms.elementAt;
import static dev.penstock.internal.sql.function.BasicTerms.shiftRight;
import static dev.penstock.internal.sql.syntax.Operator.PLUS;

import com.google.common.collect.Streams;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.optimize.RowExpressionReducer;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.ReadReport;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.index.PruningExpressions;
import dev.penstock.internal.table.prune.PartPruner;
import dev.penstock.internal.table.prune.RowGroups;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A table read with FINAL. Its engine's rule is applied only to rows that can share a key. A row group whose keys no other part
 * can have is read as it is. Where small parts overlap large ones, the keys of the small ones pick the rows of the large ones
 * that must be collapsed.
 */
public final class FinalInput implements TableInput {
    /** Each further scan costs about as much as collapsing so many rows. */
    private static final long LEAST_SPARED_ROWS = 150_000;

    private final MergeTree tree;
    private final PartsInput parts;
    private final CollapseRule rule;
    private final Map<String, Variable> columns = new LinkedHashMap<>();
    private final List<Term> sortingKey;
    private final List<Term> key;
    private final List<Term> filters = new ArrayList<>();
    private final boolean withinPartitions;

    /** Whether the engine implies FINAL. The rows that it hides must then stay hidden from PREWHERE too. */
    private final boolean isImplied;

    public FinalInput(MergeTree tree, PartsInput parts, QueryContext context) {
        this.tree = tree;
        this.parts = parts;
        this.isImplied = context.storages().has(tree.table(), Storage.Feature.IMPLIED_FINAL);
        this.rule = tree.collapseRule().orElseThrow();
        rule.requiredColumns().forEach(this::variable);
        List<Expression> partitionKey = tree.clause().partitionKey();
        boolean isAsked = context.settings().get(QuerySettings.FINAL_WITHIN_PARTITIONS);
        this.sortingKey = Analyzer.expressions(tree.clause().sortingKey(), parts, context);
        this.key = isAsked
                ? Stream.concat(Analyzer.expressions(partitionKey, parts, context).stream(), sortingKey.stream())
                        .toList()
                : sortingKey;
        PruningExpressions expressions = new PruningExpressions(tree.table(), context);
        this.withinPartitions = isAsked
                || partitionKey.stream()
                        .allMatch(element -> expressions
                                .resolve(element)
                                .filter(found -> found.isDeterminedBy(common()))
                                .isPresent());
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return parts.columns();
    }

    @Override
    public List<Field> virtualColumns() {
        return parts.virtualColumns();
    }

    @Override
    public Variable variable(String column) {
        return columns.computeIfAbsent(column, parts::variable);
    }

    @Override
    public boolean applyPrewhere(Supplier<Term> condition) {
        if (isImplied) {
            return false;
        }
        filters.add(condition.get());
        return true;
    }

    @Override
    public TableInput sampled(SampleClause sample) {
        return parts.sampleOf(this, sample);
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return parts.prunableColumns();
    }

    /** What the rows that collapse into one have in common. */
    private List<RowExpression> common() {
        return key.stream()
                .flatMap(term -> RowExpressionReducer.of(term, parts.prunableColumns()).stream())
                .toList();
    }

    @Override
    public Relation relation() {
        return collapsed(ScanCondition.ALWAYS, parts.prune(ScanCondition.ALWAYS));
    }

    /** Prunes only by the key. Skipping a newer row could bring an older one back. */
    @Override
    public Relation relation(ScanCondition condition) {
        List<RowExpression> common = common();
        ScanCondition ofKey =
                condition.map(test -> test.subject().isDeterminedBy(common) ? test : ScanCondition.ALWAYS);
        PartPruner.Result pruned = parts.prune(ofKey);
        parts.checkGuards(condition, pruned);
        return collapsed(ofKey, pruned);
    }

    private Relation collapsed(ScanCondition ofKey, PartPruner.Result pruned) {
        Variable sequence = parts.sequence();
        KeyOverlaps overlaps = KeyOverlaps.of(pruned.kept(), common(), withinPartitions, this::isCollapsed);
        if (rowCount(overlaps.base()) < Math.max(LEAST_SPARED_ROWS, rowCount(overlaps.rest()))) {
            overlaps = overlaps.withoutBase();
        }
        boolean isDivided = rowCount(overlaps.alone()) + rowCount(overlaps.base()) >= LEAST_SPARED_ROWS;
        Relation collapsed = isDivided
                ? divided(overlaps, pruned.steps())
                : collapse(filtered(parts.read(pruned.kept(), pruned.steps(), ofKey)));
        return rule.visibility(new CollapseRule.Rows(collapsed, columns, key, sequence))
                .<Relation>map(visible -> new Filter(collapsed, visible))
                .orElse(collapsed);
    }

    /** A mutation resets a part's level, and a change of the columns may change what the rule does. */
    private boolean isCollapsed(Part part) {
        return rule.collapsesPartsFully()
                && !sortingKey.isEmpty()
                && part.level() > 0
                && part.schemaVersion() == tree.table().schemas().version();
    }

    private Relation divided(KeyOverlaps overlaps, List<ReadReport.Step> steps) {
        List<Relation> results = new ArrayList<>(List.of(filtered(parts.read(present(overlaps.alone()), steps))));
        if (rowCount(overlaps.rest()) > 0) {
            List<Relation> rivals = new ArrayList<>(List.of(readInSequence(overlaps.rest())));
            if (rowCount(overlaps.base()) > 0) {
                results.add(byKeysOf(overlaps.rest(), JoinType.ANTI, parts.read(present(overlaps.base()), List.of())));
                rivals.add(byKeysOf(overlaps.rest(), JoinType.SEMI, readInSequence(overlaps.base())));
            }
            List<Variable> all = Stream.concat(parts.prunableColumns().values().stream(), Stream.of(parts.sequence()))
                    .toList();
            results.add(collapse(filtered(union(rivals, all))));
        }
        return union(results, columns.values());
    }

    /** The rows whose key the other row groups have, or lack. */
    private Relation byKeysOf(List<RowGroups> others, JoinType type, Relation rows) {
        Plan keys = Plan.of(parts.read(present(others), List.of()), key);
        Term isSame = Terms.all(Streams.zip(key.stream(), keys.variables().stream(), BasicTerms::isNotDistinct)
                .toList());
        Relation joined = new Join(rows, keys.relation(), type, isSame);
        return type == JoinType.ANTI ? filtered(joined) : joined;
    }

    /** Its sequence follows the whole list, so it can be compared with that of other row groups of the same parts. */
    private Relation readInSequence(List<RowGroups> groups) {
        List<Long> shifts = new ArrayList<>();
        for (int part = 0; part < groups.size(); part++) {
            if (groups.get(part).count() > 0) {
                shifts.add((long) (part - shifts.size()) << PartScan.ROW_BITS);
            }
        }
        Variable sequence = parts.sequence();
        Term shift =
                elementAt(INT64, new Constant(new ArrayType(INT64), shifts), shiftRight(sequence, PartScan.ROW_BITS));
        return new Project(
                parts.read(present(groups), List.of()),
                Stream.concat(
                                passedOn(parts.prunableColumns().values()).stream(),
                                Stream.of(new Assignment(sequence, arithmetic(sequence, PLUS, shift))))
                        .toList());
    }

    private Relation collapse(Relation rows) {
        return rule.collapse(new CollapseRule.Rows(rows, columns, key, parts.sequence()));
    }

    private Relation filtered(Relation rows) {
        return filters.isEmpty() ? rows : new Filter(rows, Terms.all(filters));
    }

    private static Relation union(List<Relation> branches, Collection<Variable> variables) {
        return new UnionAll(branches.stream()
                .map(branch -> new Project(branch, passedOn(variables)))
                .toList());
    }

    private static List<Assignment> passedOn(Collection<Variable> variables) {
        return variables.stream()
                .map(variable -> new Assignment(variable, variable))
                .toList();
    }

    private static List<RowGroups> present(List<RowGroups> groups) {
        return groups.stream().filter(each -> each.count() > 0).toList();
    }

    private static long rowCount(List<RowGroups> groups) {
        return groups.stream().mapToLong(RowGroups::rowCount).sum();
    }
}
