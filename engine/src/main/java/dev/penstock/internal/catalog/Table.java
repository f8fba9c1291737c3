package dev.penstock.internal.catalog;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.print.DefinitionPrinter;
import dev.penstock.internal.print.Layout;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Definition;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.Definition.ViewDefinition;
import dev.penstock.internal.syntax.Statement.Create;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.Field;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A table or a materialized view.
 *
 * @param name with its database
 * @param stopped whether SYSTEM STOP holds its consumers
 */
public record Table(
        UUID id, TableName name, Definition definition, boolean detached, boolean stopped, Instant modified) {

    /** The definition is stored as its canonical CREATE statement. */
    record Stored(UUID id, String statement, boolean detached, boolean stopped, long modifiedMillis) {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Table restore(Stored stored) {
        Create create = (Create) Parser.statement(stored.statement()).statement();
        return new Table(
                stored.id(),
                create.name(),
                create.definition(),
                stored.detached(),
                stored.stopped(),
                Instant.ofEpochMilli(stored.modifiedMillis()));
    }

    @JsonValue
    Stored store() {
        return new Stored(
                id,
                DefinitionPrinter.print(name, definition, Layout.ONE_LINE),
                detached,
                stopped,
                modified.toEpochMilli());
    }

    /** This table as it will be after a restart, so that what could not be read back is refused now. */
    public Table asRestored() {
        return restore(store());
    }

    public Table withDefinition(Definition definition) {
        return new Table(id, name, definition, detached, stopped, modified);
    }

    public Table withDetached(boolean detached) {
        return new Table(id, name, definition, detached, stopped, modified);
    }

    public Table withStopped(boolean stopped) {
        return new Table(id, name, definition, detached, stopped, modified);
    }

    public List<ColumnDeclaration> columns() {
        return definition.columns();
    }

    public List<Field> storedFields() {
        return columns().stream()
                .filter(ColumnDeclaration::isStored)
                .map(ColumnDeclaration::field)
                .toList();
    }

    public String engineName() {
        return definition instanceof TableDefinition table ? table.engine().name() : "MaterializedView";
    }

    /** Present for a materialized view: the table that it writes to. */
    public Optional<TableName> target() {
        if (!(definition instanceof ViewDefinition view)) {
            return Optional.empty();
        }
        return Optional.of(view.target() == null ? new TableName(name.database(), ".inner_id." + id) : view.target());
    }

    /** Present for a materialized view: the table whose new rows it receives. */
    public Optional<TableName> source() {
        return definition instanceof ViewDefinition view ? view.query().firstTable() : Optional.empty();
    }
}
