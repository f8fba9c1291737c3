package dev.penstock.internal.command.alter;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.function.BasicTerms.length;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_UPDATE_COLUMN;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.ClearColumn;
import dev.penstock.internal.sql.syntax.Alteration.DeleteRows;
import dev.penstock.internal.sql.syntax.Alteration.MaterializeColumn;
import dev.penstock.internal.sql.syntax.Alteration.UpdateRows;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.merge.PartRows;
import dev.penstock.internal.table.merge.RowEdit;
import dev.penstock.internal.table.merge.TtlRules;
import dev.penstock.internal.table.query.ConditionTypeCheck;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.storage.ColumnUses;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Turns the commands on rows into edits. */
final class RowEditPlanner {
    private static final Term ALWAYS = new Constant(UINT8, 1L);

    private record Change(Function<PartRows, Term> condition, UnaryOperator<PartRows> change) implements RowEdit {
        @Override
        public Term affects(PartRows rows) {
            return condition.apply(rows);
        }

        @Override
        public PartRows apply(PartRows rows) {
            return change.apply(rows);
        }
    }

    private final MergeTree tree;
    private final Table table;
    private final QueryContext context;

    RowEditPlanner(MergeTree tree, QueryContext context) {
        this.tree = tree;
        this.table = tree.table();
        this.context = context.makingStatesFor(table);
    }

    RowEdit of(Alteration.MutationCommand command) {
        if (command instanceof DeleteRows delete) {
            return new Change(
                    rows -> condition(delete.where(), rows), rows -> rows.without(condition(delete.where(), rows)));
        }
        if (command instanceof UpdateRows update) {
            return update(update);
        }
        if (command instanceof MaterializeColumn materialize) {
            ColumnDeclaration column = table.column(materialize.name());
            if (column.computed() == null || !column.isStored()) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "Column " + SqlQuoting.name(column.name()) + " has no DEFAULT or MATERIALIZED expression");
            }
            // Rewriting a part stores the defaults that it lacked, and a value that was given must stay.
            return column.has(DefaultKind.DEFAULT) ? new Change(rows -> ALWAYS, rows -> rows) : reset(column);
        }
        return command instanceof ClearColumn clear ? reset(table.column(clear.name())) : materializeTtl();
    }

    RowEdit materializeTtl() {
        return tree.expiresOnAlter()
                ? new TtlRules(tree, context)
                : new Change(rows -> Constant.defaultOf(UINT8), rows -> rows);
    }

    private RowEdit reset(ColumnDeclaration column) {
        requireChangeable(column);
        if (column.nestedName().isPresent()) {
            throw PenstockException.unsupported("Clearing or materializing a member of a Nested structure");
        }
        List<ColumnDeclaration> dependents = dependents(Set.of(column.name()));
        return new Change(
                rows -> ALWAYS, rows -> recompute(dependents, recompute(List.of(column), rows, ALWAYS), ALWAYS));
    }

    private RowEdit update(UpdateRows update) {
        for (String name : update.values().keySet()) {
            ColumnDeclaration column = table.column(name);
            requireChangeable(column);
            if (!column.isOrdinary()) {
                throw new PenstockException(
                        CANNOT_UPDATE_COLUMN,
                        "Cannot update column " + SqlQuoting.name(name) + ", because it is "
                                + DefinitionPrinter.role(column));
            }
        }
        List<ColumnDeclaration> dependents = dependents(update.values().keySet());
        return new Change(rows -> condition(update.where(), rows), rows -> {
            Term condition = condition(update.where(), rows);
            Variable chosen = Variable.fresh(condition.type());
            Map<String, Term> values = new HashMap<>();
            update.values().forEach((name, value) -> values.put(name, rows.newValue(name, value, context)));
            PartRows updated = rows.marking(chosen, condition).with(values, chosen);
            return checkingNests(update.values().keySet(), recompute(dependents, updated, chosen));
        });
    }

    private PartRows recompute(List<ColumnDeclaration> columns, PartRows rows, Term condition) {
        PartRows result = rows;
        for (ColumnDeclaration column : columns) {
            result = result.with(Map.of(column.name(), result.defaultOf(column, context)), condition);
        }
        return result;
    }

    private PartRows checkingNests(Set<String> changed, PartRows rows) {
        PartRows result = rows;
        for (String name : changed) {
            Optional<String> nest = table.column(name).nestedName();
            for (ColumnDeclaration other : table.columns()) {
                if (nest.isPresent() && other.nestedName().equals(nest)) {
                    Term failure = Terms.failure(
                            UINT8,
                            SIZES_OF_ARRAYS_DONT_MATCH,
                            "The arrays of the Nested structure " + SqlQuoting.name(nest.get())
                                    + " must have the same length");
                    Term sameLength = compare(length(rows.variable(name)), EQUALS, length(rows.variable(other.name())));
                    result = result.only(ifElse(UINT8, sameLength, ALWAYS, failure));
                }
            }
        }
        return result;
    }

    /** The MATERIALIZED columns that follow from the changed ones, each for the last time after all that it reads. */
    private List<ColumnDeclaration> dependents(Set<String> changed) {
        List<ColumnDeclaration> found = new ArrayList<>();
        for (ColumnDeclaration column : table.columns()) {
            if (column.has(DefaultKind.MATERIALIZED)) {
                Expression expression = requireNonNull(column.computed()).expression();
                if (!Collections.disjoint(changed, ColumnUses.of(List.of(expression), table, context))) {
                    found.add(column);
                }
            }
        }
        found.forEach(this::requireChangeable);
        if (!found.isEmpty()) {
            found.addAll(dependents(found.stream().map(ColumnDeclaration::name).collect(Collectors.toSet())));
        }
        return found;
    }

    private void requireChangeable(ColumnDeclaration column) {
        if (!column.isStored() || ColumnUses.ofKeys(table, context).contains(column.name())) {
            throw new PenstockException(
                    CANNOT_UPDATE_COLUMN,
                    "Cannot change column " + SqlQuoting.name(column.name()) + ", because it is "
                            + (column.isStored() ? "in a key" : "not stored"));
        }
    }

    private Term condition(Expression where, PartRows rows) {
        Term condition = rows.condition(where, context);
        ConditionTypeCheck.require(where, condition.type());
        return condition;
    }
}
