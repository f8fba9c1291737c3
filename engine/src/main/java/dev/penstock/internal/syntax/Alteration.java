package dev.penstock.internal.syntax;

import dev.penstock.internal.syntax.Definition.Constraint;
import dev.penstock.internal.syntax.Definition.SkipIndex;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One command of an ALTER TABLE. One that is lenient does nothing, rather than fail, where its subject is not as it expects. */
public sealed interface Alteration {
    /** Commands that change the definition. */
    sealed interface OfDefinition extends Alteration {}

    /** Commands that change stored rows. */
    sealed interface OfRows extends Alteration {
        Parts parts();
    }

    /** Commands that take or bring whole parts. Each stands alone in its statement, or among others of its kind. */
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

    /** Where a column goes: first, after another, or else where it is by default. */
    record Placement(boolean first, @Nullable String after) {}

    /** A Nested structure is several columns. */
    record AddColumns(List<ColumnDeclaration> columns, Placement placement, boolean lenient) implements OfDefinition {}

    record DropColumn(String name, boolean lenient) implements OfDefinition {}

    record RenameColumn(String name, String newName, boolean lenient) implements OfDefinition {}

    /** What the declaration leaves out stays as it is. */
    record ModifyColumn(ColumnDeclaration column, Placement placement, boolean lenient) implements OfDefinition {}

    /** The property is a role, CODEC, COMMENT or TTL. */
    record RemoveProperty(String name, String property, boolean lenient) implements OfDefinition {}

    record CommentColumn(String name, String comment, boolean lenient) implements OfDefinition {}

    record AddIndex(SkipIndex index, Placement placement, boolean lenient) implements OfDefinition {}

    record DropIndex(String name, boolean lenient) implements OfDefinition {}

    /** MATERIALIZE INDEX and CLEAR INDEX, which have nothing to do for a hint. */
    record TouchIndex(String name, boolean lenient) implements OfDefinition {}

    record AddConstraint(Constraint constraint, boolean lenient) implements OfDefinition {}

    record DropConstraint(String name, boolean lenient) implements OfDefinition {}

    record ModifyComment(String comment) implements OfDefinition {}

    record ModifySettings(SettingsClause settings) implements OfDefinition {}

    record ResetSettings(List<String> names) implements OfDefinition {}

    record ModifyOrder(Expression orderBy) implements OfDefinition {}

    /** No rules remove the TTL. */
    record ModifyTtl(List<EngineClause.TtlRule> rules) implements OfDefinition {}

    record ModifyQuery(Query query) implements OfDefinition {}

    record DeleteRows(Parts parts, Expression where) implements OfRows {}

    record UpdateRows(Map<String, Expression> values, Parts parts, Expression where) implements OfRows {}

    record MaterializeColumn(String name, Parts parts) implements OfRows {}

    record ClearColumn(String name, Parts parts) implements OfRows {}

    record MaterializeTtl(Parts parts) implements OfRows {}
}
