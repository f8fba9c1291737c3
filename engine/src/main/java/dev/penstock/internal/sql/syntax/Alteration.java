package dev.penstock.internal.sql.syntax;

import dev.penstock.internal.sql.syntax.Definition.Constraint;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One command of an ALTER TABLE. A lenient command has IF EXISTS or IF NOT EXISTS, and does nothing where it would
 * otherwise fail.
 */
public sealed interface Alteration {
    /** Commands that change the definition. */
    sealed interface DefinitionCommand extends Alteration {}

    /** Commands that change stored rows. */
    sealed interface MutationCommand extends Alteration {
        Parts parts();
    }

    /**
     * Commands that remove or add whole parts, such as DROP PARTITION. They cannot share a statement with other kinds
     * of command.
     */
    record PartitionCommand(
            PartAction action, Parts parts, @Nullable TableName other) implements Alteration {}

    /** MOVE PARTITION or MOVE PART, to a disk or a volume. It cannot share a statement with any other command. */
    record MoveToDisk(Parts parts, TtlAction.Move move) implements Alteration {}

    enum PartAction {
        DROP,
        DROP_DETACHED,
        DETACH,
        ATTACH,
        ATTACH_FROM,
        REPLACE,
        MOVE
    }

    /** The parts that a command is for. */
    sealed interface Parts {
        record All() implements Parts {}

        record OfValue(Expression value) implements Parts {}

        record OfId(String id) implements Parts {}

        record Named(String name) implements Parts {}
    }

    /** The position of a column: FIRST, AFTER another column, or neither. */
    record ColumnPosition(boolean first, @Nullable String after) {}

    /** ADD COLUMN. It has several columns if the type is Nested. */
    record AddColumns(List<ColumnDeclaration> columns, ColumnPosition placement, boolean lenient)
            implements DefinitionCommand {
        /** The name of the Nested structure, if its several columns are what is added. */
        public Optional<String> nestedName() {
            return columns.size() > 1 ? columns.get(0).nestedName() : Optional.empty();
        }
    }

    record DropColumn(String name, boolean lenient) implements DefinitionCommand {}

    record RenameColumn(String name, String newName, boolean lenient) implements DefinitionCommand {}

    /** MODIFY COLUMN. A property that the declaration leaves out keeps its value. */
    record ModifyColumn(ColumnDeclaration column, ColumnPosition placement, boolean lenient)
            implements DefinitionCommand {}

    /** MODIFY COLUMN ... REMOVE. The property is a kind of default, such as MATERIALIZED, or CODEC, COMMENT or TTL. */
    record RemoveProperty(String name, String property, boolean lenient) implements DefinitionCommand {}

    record CommentColumn(String name, String comment, boolean lenient) implements DefinitionCommand {}

    record AddIndex(SkipIndex index, ColumnPosition placement, boolean lenient) implements DefinitionCommand {}

    record DropIndex(String name, boolean lenient) implements DefinitionCommand {}

    /** MATERIALIZE INDEX if it builds, and otherwise CLEAR INDEX. */
    record ChangeIndex(String name, boolean builds, Parts parts, boolean lenient) implements MutationCommand {}

    record AddProjection(ProjectionDeclaration projection, ColumnPosition placement, boolean lenient)
            implements DefinitionCommand {}

    record DropProjection(String name, boolean lenient) implements DefinitionCommand {}

    /** MATERIALIZE PROJECTION if it builds, and otherwise CLEAR PROJECTION. As in ClickHouse, an unknown name does nothing. */
    record ChangeProjection(String name, boolean builds, Parts parts) implements MutationCommand {}

    record AddConstraint(Constraint constraint, boolean lenient) implements DefinitionCommand {}

    record DropConstraint(String name, boolean lenient) implements DefinitionCommand {}

    record ModifyComment(String comment) implements DefinitionCommand {}

    record ModifySettings(SettingsClause settings) implements DefinitionCommand {}

    record ResetSettings(List<String> names) implements DefinitionCommand {}

    record ModifyOrder(Expression orderBy) implements DefinitionCommand {}

    /** MODIFY SAMPLE BY, or REMOVE SAMPLE BY if there is no key. */
    record ModifySampleBy(@Nullable Expression key) implements DefinitionCommand {}

    /** MODIFY TTL, or REMOVE TTL if the list is empty. */
    record ModifyTtl(List<EngineClause.TtlRule> rules) implements DefinitionCommand {}

    record ModifyQuery(Query query) implements DefinitionCommand {}

    record ModifyRefresh(Refresh refresh) implements DefinitionCommand {}

    record ModifySecurity(SqlSecurity security) implements DefinitionCommand {}

    record DeleteRows(Parts parts, Expression where) implements MutationCommand {}

    record UpdateRows(Map<String, Expression> values, Parts parts, Expression where) implements MutationCommand {}

    record MaterializeColumn(String name, Parts parts) implements MutationCommand {}

    record ClearColumn(String name, Parts parts) implements MutationCommand {}

    record MaterializeTtl(Parts parts) implements MutationCommand {}
}
