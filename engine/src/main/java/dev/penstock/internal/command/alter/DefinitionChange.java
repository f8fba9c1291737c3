package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.command.define.TableBuilder;
import dev.penstock.internal.command.define.ViewBuilder;
import dev.penstock.internal.meta.catalog.FieldIds;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.internal.table.definition.IcebergLayout;
import dev.penstock.internal.table.definition.TypeChangeCompatibility;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.TableRights;
import dev.penstock.internal.table.storage.ColumnUses;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes the table that an ALTER asks for, refusing what its stored parts or its views could not follow. */
final class DefinitionChange {
    private final Table before;

    private final QueryContext context;
    private final DefinitionDraft draft;

    DefinitionChange(Table before, List<Alteration> commands, QueryContext context) {
        this.before = before;

        this.context = context;
        TableDefinition definition = (TableDefinition) before.definition();
        boolean namesSettings = commands.stream()
                .anyMatch(command ->
                        command instanceof Alteration.ModifySettings || command instanceof Alteration.ResetSettings);
        this.draft = new DefinitionDraft(
                namesSettings
                        ? definition.withEngine(
                                context.storages().of(definition.engine()).withNamedSettings(definition.engine()))
                        : definition);
        for (Alteration command : commands) {
            if (command instanceof Alteration.DefinitionCommand change) {
                draft.apply(change);
            }
        }
    }

    Table build() {
        TableDefinition definition = draft.definition();
        requireKeysKept(definition);
        requireDroppedUnused(definition);
        Table table = new TableBuilder(context.makingStatesFor(before)).redefine(before, definition);
        requireOrderKept(table);
        if (context.storages().mergeTree(before).isEmpty()) {
            requireViewsWork(table);
            return table;
        }
        Map<String, String> successors = storedSuccessors(table);
        for (Field field : before.storedFields()) {
            if (successors.containsKey(field.name())) {
                requireConvertible(field, table.column(successors.get(field.name())));
            }
        }
        FieldIds ids = IcebergLayout.fieldIds(
                context.storages().mergeTree(table).orElseThrow(), formerNames(table), context.snapshot());
        boolean sameFiles = table.storedFields().equals(before.storedFields())
                && Objects.equals(ids, before.schemas().fieldIds())
                && before.storedFields().stream().allMatch(field -> field.name().equals(successors.get(field.name())));
        Table after = sameFiles
                ? table
                : table.withSchemas(
                        before.schemas().next(before.storedFields(), successors).withFieldIds(ids));
        requireViewsWork(after);
        return after;
    }

    /** Whether the stored values must be rewritten in another type. */
    boolean converts(Table after) {
        return formerNames(after).size() < storedSuccessors(after).size();
    }

    /** The schema versions whose parts must be rewritten before the table can be as given. */
    Set<Integer> outdatedVersions(Table after) {
        return converts(after) || IcebergLayout.layoutOf(after) != IcebergLayout.layoutOf(before)
                ? after.schemas().earlier().keySet()
                : IcebergLayout.versionsLackingDefaults(after);
    }

    /** For each column whose stored values stay as they are, its name before the ALTER. */
    private Map<String, String> formerNames(Table after) {
        return storedSuccessors(after).entrySet().stream()
                .filter(names -> TypeChangeCompatibility.readsAs(
                        before.column(names.getKey()).field().type(),
                        after.column(names.getValue()).field().type()))
                .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));
    }

    private Map<String, String> storedSuccessors(Table after) {
        Map<String, String> successors = new HashMap<>(draft.successors());
        successors
                .entrySet()
                .removeIf(names -> !before.column(names.getKey()).isStored()
                        || !after.column(names.getValue()).isStored());
        return successors;
    }

    private void requireKeysKept(TableDefinition definition) {
        Table after = before.withDefinition(definition);
        Set<String> keys = new HashSet<>(ColumnUses.ofKeys(before, context));
        EngineClause engine = before.engine();
        Stream.concat(engine.sortingKey().stream(), engine.partitionKey().stream())
                .forEach(key -> addAliases(key, keys));
        for (String name : keys) {
            ColumnDeclaration old = before.column(name);
            if (!name.equals(draft.successors().get(name))
                    || !(old.isStored()
                            ? after.column(name).isStored()
                            : Objects.equals(old.computed(), after.column(name).computed()))
                    || !TypeChangeCompatibility.sortsAs(
                            old.field().type(), after.column(name).field().type())) {
                throw new PenstockException(
                        ALTER_OF_COLUMN_IS_FORBIDDEN,
                        "Column " + SqlQuoting.name(name)
                                + " is in a key, so it cannot be dropped or renamed, nor change its type. Copy the rows to a new table");
            }
        }
    }

    /** Adds the ALIAS columns that a key reads through, since their expressions are part of it. */
    private void addAliases(Expression expression, Set<String> names) {
        for (ColumnDeclaration column : before.columns()) {
            if (column.has(DefaultKind.ALIAS)
                    && expression instanceof Identifier name
                    && name.dotted().equals(column.name())
                    && names.add(column.name())) {
                addAliases(requireNonNull(column.computed()).expression(), names);
            }
        }
        expression.children().forEach(child -> addAliases(child, names));
    }

    private void requireDroppedUnused(TableDefinition definition) {
        for (ColumnDeclaration column : before.columns()) {
            Computed computed = column.computed();
            if (computed != null
                    && !computed.isImplied()
                    && definition.columns().stream().anyMatch(each -> computed.equals(each.computed()))) {
                for (String used : ColumnUses.of(List.of(computed.expression()), before, context)) {
                    if (!draft.successors().containsKey(used)) {
                        throw new PenstockException(
                                ILLEGAL_COLUMN,
                                "Cannot drop column " + SqlQuoting.name(used) + ", because column "
                                        + SqlQuoting.name(column.name()) + " depends on it");
                    }
                }
            }
        }
    }

    /** Old parts stay sorted only if the key loses its last elements, or gains ones that are the same in all their rows. */
    private void requireOrderKept(Table after) {
        List<String> old = before.engine().sortingKey().stream()
                .map(ExpressionPrinter::oneLine)
                .toList();
        int kept = 0;
        for (Expression element : after.engine().sortingKey()) {
            if (kept < old.size() && old.get(kept).equals(ExpressionPrinter.oneLine(element))) {
                kept++;
            } else if (ColumnUses.of(List.of(element), after, context).stream()
                    .anyMatch(name -> draft.successors().containsValue(name)
                            || after.column(name).computed() != null)) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "ORDER BY can gain only columns that the same ALTER adds, without a default");
            }
        }
    }

    private void requireConvertible(Field old, ColumnDeclaration column) {
        Type type = column.field().type();
        if (old.type().isNullable() && !type.isNullable() && column.computed() == null) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Column " + SqlQuoting.name(old.name()) + " may hold NULL, so give it a DEFAULT to take its place");
        }
        if (!TypeChangeCompatibility.readsAs(old.type(), type)) {
            Casts.to(type, Variable.fresh(old.type()));
        }
    }

    /** A view that no longer fitted would stop every insert, and every stream, that feeds it. */
    private void requireViewsWork(Table after) {
        for (Table view : context.catalog().tables()) {
            boolean connected = Stream.concat(view.source().stream(), view.target().stream())
                    .anyMatch(before.name()::equals);
            Optional<PenstockException> fault =
                    connected && fault(view, context).isEmpty()
                            ? fault(view, context.assuming(List.of(after)))
                            : Optional.empty();
            if (fault.isPresent()) {
                throw breaking(view, fault.get());
            }
        }
    }

    /** The fault quotes the view's query, so it is only for those who may see that. */
    private PenstockException breaking(Table view, PenstockException fault) {
        String message = "The ALTER would break view " + new TableRights(context).shownName(view)
                + ", so change or drop that first";
        return SystemTableRule.showsColumns(context.access().holder(), view.name())
                ? new PenstockException(ALTER_OF_COLUMN_IS_FORBIDDEN, message + ": " + fault.getMessage(), fault)
                : new PenstockException(ALTER_OF_COLUMN_IS_FORBIDDEN, message);
    }

    private static Optional<PenstockException> fault(Table view, QueryContext context) {
        try {
            ViewBuilder.check(view, context);
            return Optional.empty();
        } catch (PenstockException e) {
            return Optional.of(e);
        }
    }
}
