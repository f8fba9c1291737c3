package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.DUPLICATE_COLUMN;
import static dev.penstock.spi.ErrorCode.NOT_FOUND_COLUMN_IN_BLOCK;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;
import static dev.penstock.spi.ErrorCode.NO_SUCH_PROJECTION_IN_TABLE;
import static dev.penstock.spi.ErrorCode.READONLY_SETTING;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.AddColumns;
import dev.penstock.internal.sql.syntax.Alteration.AddConstraint;
import dev.penstock.internal.sql.syntax.Alteration.AddIndex;
import dev.penstock.internal.sql.syntax.Alteration.ColumnPosition;
import dev.penstock.internal.sql.syntax.Alteration.CommentColumn;
import dev.penstock.internal.sql.syntax.Alteration.DropColumn;
import dev.penstock.internal.sql.syntax.Alteration.DropConstraint;
import dev.penstock.internal.sql.syntax.Alteration.DropIndex;
import dev.penstock.internal.sql.syntax.Alteration.ModifyColumn;
import dev.penstock.internal.sql.syntax.Alteration.ModifyComment;
import dev.penstock.internal.sql.syntax.Alteration.ModifyOrder;
import dev.penstock.internal.sql.syntax.Alteration.ModifySettings;
import dev.penstock.internal.sql.syntax.Alteration.ModifyTtl;
import dev.penstock.internal.sql.syntax.Alteration.RemoveProperty;
import dev.penstock.internal.sql.syntax.Alteration.RenameColumn;
import dev.penstock.internal.sql.syntax.Alteration.ResetSettings;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Definition.Constraint;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A table's definition while the commands of an ALTER change it, one after another. */
final class DefinitionDraft {
    private final List<ColumnDeclaration> columns;
    private final List<SkipIndex> indexes;
    private final List<Constraint> constraints;
    private final List<ProjectionDeclaration> projections;

    /** The present name of each column that the table had, and still has. */
    private final Map<String, String> successors = new LinkedHashMap<>();

    private EngineClause engine;
    private String comment;

    DefinitionDraft(TableDefinition definition) {
        columns = new ArrayList<>(definition.columns());
        indexes = new ArrayList<>(definition.indexes());
        constraints = new ArrayList<>(definition.constraints());
        projections = new ArrayList<>(definition.projections());
        engine = definition.engine();
        comment = definition.comment();
        columns.forEach(column -> successors.put(column.name(), column.name()));
    }

    TableDefinition definition() {
        return new TableDefinition(
                List.copyOf(columns),
                List.copyOf(indexes),
                List.copyOf(constraints),
                List.copyOf(projections),
                engine,
                comment);
    }

    Map<String, String> successors() {
        return successors;
    }

    void apply(Alteration.DefinitionCommand command) {
        if (command instanceof AddColumns add) {
            addColumns(add);
        } else if (command instanceof DropColumn drop) {
            dropColumn(drop);
        } else if (command instanceof RenameColumn rename) {
            column(rename.name(), rename.lenient()).ifPresent(column -> rename(column.name(), rename.newName()));
        } else if (command instanceof ModifyColumn modify) {
            column(modify.column().name(), modify.lenient())
                    .ifPresent(column -> modify(column, modify.column(), modify.placement()));
        } else if (command instanceof RemoveProperty remove) {
            column(remove.name(), remove.lenient()).ifPresent(column -> replace(without(remove.property(), column)));
        } else if (command instanceof CommentColumn change) {
            column(change.name(), change.lenient()).ifPresent(column -> replace(column.withComment(change.comment())));
        } else if (command instanceof AddIndex add) {
            if (!add.lenient() || index(add.index().name(), true).isEmpty()) {
                List<String> names = indexes.stream().map(SkipIndex::name).toList();
                indexes.add(position(add.placement(), names, names.size()), add.index());
            }
        } else if (command instanceof DropIndex drop) {
            index(drop.name(), drop.lenient()).ifPresent(indexes::remove);
        } else if (command instanceof Alteration.AddProjection add) {
            List<String> names =
                    projections.stream().map(ProjectionDeclaration::name).toList();
            if (!add.lenient() || !names.contains(add.projection().name())) {
                projections.add(position(add.placement(), names, names.size()), add.projection());
            }
        } else if (command instanceof Alteration.DropProjection drop) {
            find(
                            projections,
                            ProjectionDeclaration::name,
                            drop.name(),
                            drop.lenient(),
                            NO_SUCH_PROJECTION_IN_TABLE,
                            "projection")
                    .ifPresent(projections::remove);
        } else if (command instanceof AddConstraint add) {
            if (!add.lenient() || constraint(add.constraint().name(), true).isEmpty()) {
                constraints.add(add.constraint());
            }
        } else if (command instanceof DropConstraint drop) {
            constraint(drop.name(), drop.lenient()).ifPresent(constraints::remove);
        } else if (command instanceof ModifyComment modify) {
            comment = modify.comment();
        } else {
            engine = changedEngine(command);
        }
    }

    private EngineClause changedEngine(Alteration.DefinitionCommand command) {
        if (command instanceof ModifySettings modify) {
            modify.settings().values().keySet().forEach(DefinitionDraft::requireChangeable);
            return engine.withSettings(engine.settings().then(modify.settings()));
        }
        if (command instanceof ResetSettings reset) {
            reset.names().forEach(DefinitionDraft::requireChangeable);
            Map<String, Literal> values = new LinkedHashMap<>(engine.settings().values());
            reset.names().forEach(values::remove);
            return engine.withSettings(new SettingsClause(values));
        }
        if (command instanceof ModifyOrder modify) {
            return engine.withKeys(
                    engine.primaryKey() == null ? engine.orderBy() : engine.primaryKey(), modify.orderBy());
        }
        if (command instanceof Alteration.ModifySampleBy modify) {
            if (modify.key() == null && engine.sampleBy() == null) {
                throw new PenstockException(BAD_ARGUMENTS, "The table has no SAMPLE BY to remove");
            }
            return engine.withSampleBy(modify.key());
        }
        if (command instanceof ModifyTtl modify) {
            if (modify.rules().isEmpty() && engine.ttl().isEmpty()) {
                throw new PenstockException(BAD_ARGUMENTS, "The table has no TTL to remove");
            }
            return engine.withTtl(modify.rules());
        }
        throw new PenstockException(NOT_IMPLEMENTED, "MODIFY QUERY is supported only for a materialized view");
    }

    private static void requireChangeable(String setting) {
        if (setting.equals(MergeTree.INDEX_GRANULARITY.name())) {
            throw new PenstockException(READONLY_SETTING, "Setting " + setting + " can only be given in CREATE");
        }
    }

    private void addColumns(AddColumns add) {
        Optional<String> nested = add.nestedName();
        if (add.lenient()
                && nested.isPresent()
                && columns.stream().anyMatch(column -> column.nestedName().equals(nested))) {
            return;
        }
        List<ColumnDeclaration> added = add.columns().stream()
                .filter(column -> !add.lenient() || !names().contains(column.name()))
                .toList();
        columns.addAll(position(add.placement(), names(), columns.size()), added);
    }

    /** The name may be that of a Nested structure. */
    private void dropColumn(DropColumn drop) {
        if (names().contains(drop.name())
                || !columns.removeIf(column -> column.nestedName().equals(Optional.of(drop.name())))) {
            column(drop.name(), drop.lenient()).ifPresent(columns::remove);
        }
        successors.values().retainAll(names());
    }

    private void rename(String name, String newName) {
        if (names().contains(newName)) {
            throw new PenstockException(DUPLICATE_COLUMN, "Column " + SqlQuoting.name(newName) + " already exists");
        }
        ColumnRename change = new ColumnRename(name, newName, Set.copyOf(names()));
        columns.replaceAll(change::in);
        indexes.replaceAll(
                index -> new SkipIndex(index.name(), change.in(index.expression()), index.type(), index.granularity()));
        constraints.replaceAll(constraint ->
                new Constraint(constraint.name(), constraint.checked(), change.in(constraint.condition())));
        engine = engine.withTtl(engine.ttl().stream().map(change::in).toList());
        successors.replaceAll((original, present) -> present.equals(name) ? newName : present);
    }

    private void modify(ColumnDeclaration old, ColumnDeclaration given, ColumnPosition placement) {
        int present = columns.indexOf(old);
        columns.remove(present);
        columns.add(
                position(placement, names(), present),
                new ColumnDeclaration(
                        old.name(),
                        given.type() == null ? old.type() : given.type(),
                        given.computed() == null ? old.computed() : given.computed(),
                        given.comment().isEmpty() ? old.comment() : given.comment(),
                        given.codecs().isEmpty() ? old.codecs() : given.codecs(),
                        given.ttl() == null ? old.ttl() : given.ttl()));
    }

    private static ColumnDeclaration without(String property, ColumnDeclaration column) {
        ColumnDeclaration changed = switch (property) {
            case "CODEC" -> column.withCodecs(List.of());
            case "COMMENT" -> column.withComment("");
            case "TTL" -> column.withTtl(null);
            default -> column.has(DefaultKind.valueOf(property)) ? column.withComputed(null) : column;
        };
        if (changed.equals(column)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Column " + SqlQuoting.name(column.name()) + " has no " + property + " to remove");
        }
        return changed;
    }

    private void replace(ColumnDeclaration column) {
        columns.set(names().indexOf(column.name()), column);
    }

    private static int position(ColumnPosition placement, List<String> names, int otherwise) {
        String after = placement.after();
        if (after == null) {
            return placement.first() ? 0 : otherwise;
        }
        return IntStream.range(0, names.size())
                        .filter(i -> names.contains(after)
                                ? names.get(i).equals(after)
                                : names.get(i).startsWith(after + "."))
                        .max()
                        .orElseThrow(() -> new PenstockException(
                                NO_SUCH_COLUMN_IN_TABLE, "There is no " + SqlQuoting.name(after) + " to come after"))
                + 1;
    }

    private List<String> names() {
        return columns.stream().map(ColumnDeclaration::name).toList();
    }

    private Optional<ColumnDeclaration> column(String name, boolean lenient) {
        return find(columns, ColumnDeclaration::name, name, lenient, NOT_FOUND_COLUMN_IN_BLOCK, "column");
    }

    private Optional<SkipIndex> index(String name, boolean lenient) {
        return find(indexes, SkipIndex::name, name, lenient, BAD_ARGUMENTS, "index");
    }

    private Optional<Constraint> constraint(String name, boolean lenient) {
        return find(constraints, Constraint::name, name, lenient, BAD_ARGUMENTS, "constraint");
    }

    private static <T> Optional<T> find(
            List<T> elements, Function<T, String> nameOf, String name, boolean lenient, ErrorCode code, String kind) {
        Optional<T> found = elements.stream()
                .filter(element -> nameOf.apply(element).equals(name))
                .findFirst();
        if (found.isEmpty() && !lenient) {
            String hint = Suggestions.hint(name, elements.stream().map(nameOf).toList());
            throw new PenstockException(code, "The table has no " + kind + " " + SqlQuoting.name(name) + hint);
        }
        return found;
    }
}
