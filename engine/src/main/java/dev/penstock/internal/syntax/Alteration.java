package dev.penstock.internal.syntax;

import dev.penstock.internal.syntax.Definition.Constraint;
import dev.penstock.internal.syntax.Definition.SkipIndex;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One command of an ALTER TABLE. A lenient command has IF EXISTS or IF NOT EXISTS, and does nothing where it would
 * otherwise fail.
 */
public sealed interface Alteration {
    /** Commands that change the definition. */
    sealed interface OfDefinition extends Alteration {}

    /** Commands that change stored rows. */
    sealed interface OfRows extends Alteration {
        Parts parts();
    }

    /**
     * Commands that remove or add whole parts, such as DROP PARTITION. They cannot share a statement with other kinds
     * of command.
     */
    record OfParts(PartAction action, Parts parts, @Nullable TableName other) implements Alteration {}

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
    record Placement(boolean first, @Nullable String after) {}

    /** ADD COLUMN. It has several columns if the type is Nested. */
    record AddColumns(List<ColumnDeclaration> columns, Placement placement, boolean lenient) implements OfDefinition {}

    record DropColumn(String name, boolean lenient) implements OfDefinition {}

    record RenameColumn(String name, String newName, boolean lenient) implements OfDefinition {}

    /** MODIFY COLUMN. A property that the declaration leaves out keeps its value. */
    record ModifyColumn(ColumnDeclaration column, Placement placement, boolean lenient) implements OfDefinition {}

    /** MODIFY COLUMN ... REMOVE. The property is a kind of default, such as MATERIALIZED, or CODEC, COMMENT or TTL. */
    record RemoveProperty(String name, String property, boolean lenient) implements OfDefinition {}

    record CommentColumn(String name, String comment, boolean lenient) implements OfDefinition {}

    record AddIndex(SkipIndex index, Placement placement, boolean lenient) implements OfDefinition {}

    record DropIndex(String name, boolean lenient) implements OfDefinition {}

    /** MATERIALIZE INDEX and CLEAR INDEX. They change nothing, because skip indexes are not stored. */
    record TouchIndex(String name, boolean lenient) implements OfDefinition {}

    record AddConstraint(Constraint constraint, boolean lenient) implements OfDefinition {}

    record DropConstraint(String name, boolean lenient) implements OfDefinition {}

    record ModifyComment(String comment) implements OfDefinition {}

    record ModifySettings(SettingsClause settings) implements OfDefinition {}

    record ResetSettings(List<String> names) implements OfDefinition {}

    record ModifyOrder(Expression orderBy) implements OfDefinition {}

    /** MODIFY TTL, or REMOVE TTL if the list is empty. */
    record ModifyTtl(List<EngineClause.TtlRule> rules) implements OfDefinition {}

    record ModifyQuery(Query query) implements OfDefinition {}

    record DeleteRows(Parts parts, Expression where) implements OfRows {}

    record UpdateRows(Map<String, Expression> values, Parts parts, Expression where) implements OfRows {}

    record MaterializeColumn(String name, Parts parts) implements OfRows {}

    record ClearColumn(String name, Parts parts) implements OfRows {}

    record MaterializeTtl(Parts parts) implements OfRows {}
}
