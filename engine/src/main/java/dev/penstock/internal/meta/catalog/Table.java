package dev.penstock.internal.meta.catalog;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Refresh;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A table, a view or a dictionary.
 *
 * @param name with its database
 * @param stopped whether SYSTEM STOP holds its consumers
 * @param dormant for a Kafka table, whether it has been stopped since its RESTORE or CREATE. Then it has no consumers, and leaves its
 *     group alone. For a view, whether POPULATE is still filling it. Then it gets no new rows
 */
public record Table(
        UUID id,
        TableName name,
        Definition definition,
        SchemaHistory schemas,
        boolean detached,
        boolean stopped,
        boolean dormant,
        Instant modified,
        KeeperPlacement placement) {

    static final String INNER_PREFIX = ".inner_id.";

    public Table(UUID id, TableName name, Definition definition, Instant created) {
        this(id, name, definition, SchemaHistory.FIRST, false, false, false, created, KeeperPlacement.of(id, false));
    }

    /**
     * The definition is stored as its canonical CREATE statement.
     *
     * @param marksLayouts whether the types of aggregate states name their layouts. Penstock 0.1 named none
     */
    record Stored(
            UUID id,
            String statement,
            SchemaHistory schemas,
            boolean detached,
            boolean stopped,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean dormant,
            long modifiedMillis,
            KeeperPlacement placement,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean marksLayouts) {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Table restore(Stored stored) {
        boolean isLegacy = !stored.marksLayouts() && LegacyLayouts.mayHaveStates(stored.statement());
        Create create =
                (Create) Parser.statement(isLegacy ? LegacyLayouts.marked(stored.statement()) : stored.statement())
                        .statement();
        return new Table(
                stored.id(),
                create.name(),
                create.definition(),
                isLegacy ? stored.schemas().withTypes(LegacyLayouts::marked) : stored.schemas(),
                stored.detached(),
                stored.stopped(),
                stored.dormant(),
                Instant.ofEpochMilli(stored.modifiedMillis()),
                stored.placement());
    }

    @JsonValue
    Stored store() {
        String statement = DefinitionPrinter.print(name, definition, PrintStyle.ONE_LINE);
        return new Stored(
                id,
                statement,
                schemas,
                detached,
                stopped,
                dormant,
                modified.toEpochMilli(),
                placement,
                LegacyLayouts.mayHaveStates(statement));
    }

    /** This table as it will be after a restart, so that what could not be read back is refused now. */
    public Table asRestored() {
        return restore(store());
    }

    public Table withDefinition(Definition definition) {
        return new Table(id, name, definition, schemas, detached, stopped, dormant, modified, placement);
    }

    public Table withName(TableName name) {
        return new Table(id, name, definition, schemas, detached, stopped, dormant, modified, placement);
    }

    public Table withSchemas(SchemaHistory schemas) {
        return new Table(id, name, definition, schemas, detached, stopped, dormant, modified, placement);
    }

    public Table withModified(Instant modified) {
        return new Table(id, name, definition, schemas, detached, stopped, dormant, modified, placement);
    }

    public Table withDetached(boolean detached) {
        return new Table(id, name, definition, schemas, detached, stopped, dormant, modified, placement);
    }

    public Table withStopped(boolean stopped) {
        return new Table(id, name, definition, schemas, detached, stopped, dormant && stopped, modified, placement);
    }

    public Table withDormant(boolean dormant) {
        return new Table(id, name, definition, schemas, detached, stopped || dormant, dormant, modified, placement);
    }

    public Table withPlacement(KeeperPlacement placement) {
        return new Table(id, name, definition, schemas, detached, stopped, dormant, modified, placement);
    }

    /** This replica with the id and the structure of another. The path and the replica's name stay as it wrote them. */
    public Table withStructureOf(Table other) {
        TableDefinition theirs = (TableDefinition) other.definition;
        Definition shared = theirs.withEngine(theirs.engine().replicatedAs(engine()));
        return new Table(other.id, name, shared, other.schemas, detached, stopped, dormant, other.modified, placement);
    }

    public List<ColumnDeclaration> columns() {
        return definition.columns();
    }

    /** Those that a query can name. */
    public List<ColumnDeclaration> readableColumns() {
        return columns().stream()
                .filter(column -> !column.has(DefaultKind.EPHEMERAL))
                .toList();
    }

    public ColumnDeclaration column(String column) {
        return columns().stream()
                .filter(each -> each.name().equals(column))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        NO_SUCH_COLUMN_IN_TABLE,
                        "Table " + name + " has no column " + SqlQuoting.name(column)
                                + Suggestions.hint(column, Lists.transform(columns(), ColumnDeclaration::name))));
    }

    public List<Field> storedFields() {
        return columns().stream()
                .filter(ColumnDeclaration::isStored)
                .map(ColumnDeclaration::field)
                .toList();
    }

    public boolean hasLegacyStates() {
        return columns().stream()
                .anyMatch(column -> LegacyLayouts.areIn(column.field().type()));
    }

    public boolean isPopulating() {
        return dormant && definition instanceof ViewDefinition;
    }

    public boolean isBuiltIn() {
        return Database.SYSTEM.equals(name.database());
    }

    public boolean isReplicated() {
        return definition instanceof TableDefinition table && table.engine().isReplicated();
    }

    /** Whether the two have a path in common, and engines that make them share what is kept under it. */
    public boolean sharesPathWith(Table other) {
        return !placement.path().isEmpty()
                && placement.path().equals(other.placement.path())
                && (isReplicated() ? other.isReplicated() : engineName().equals(other.engineName()));
    }

    /** For a table, as opposed to a view or a dictionary. */
    public EngineClause engine() {
        return ((TableDefinition) definition).engine();
    }

    public String engineName() {
        if (definition instanceof TableDefinition table) {
            return table.engine().name();
        }
        return definition instanceof ViewDefinition ? "MaterializedView" : is(ObjectKind.VIEW) ? "View" : "Dictionary";
    }

    public boolean is(ObjectKind subject) {
        return switch (subject) {
            case TABLE -> !(definition instanceof DictionaryDefinition);
            case VIEW -> query().isPresent();
            case DICTIONARY -> definition instanceof DictionaryDefinition;
        };
    }

    /** Present for a view of either kind. */
    public Optional<Query> query() {
        if (definition instanceof ViewDefinition view) {
            return Optional.of(view.query());
        }
        return definition instanceof PlainViewDefinition view ? Optional.of(view.query()) : Optional.empty();
    }

    /** Present for a view that says with whose rights it runs. */
    public Optional<SqlSecurity> security() {
        if (definition instanceof ViewDefinition view) {
            return Optional.ofNullable(view.security());
        }
        return definition instanceof PlainViewDefinition view ? Optional.ofNullable(view.security()) : Optional.empty();
    }

    /** Whether the name is of the kind that holds the rows of a materialized view. */
    public static boolean isInner(TableName name) {
        return name.table().startsWith(INNER_PREFIX);
    }

    /** Present for a materialized view that names no target. */
    public Optional<TableName> inner() {
        return target().filter(unused -> ((ViewDefinition) definition).target() == null);
    }

    /** Present for a materialized view: the table that it writes to. */
    public Optional<TableName> target() {
        if (!(definition instanceof ViewDefinition view)) {
            return Optional.empty();
        }
        return Optional.of(view.target() == null ? innerName(name, id) : view.target());
    }

    public static TableName innerName(TableName view, UUID id) {
        return new TableName(view.database(), INNER_PREFIX + id);
    }

    /** Present for a refreshable materialized view. */
    public Optional<Refresh> refresh() {
        return definition instanceof ViewDefinition view ? Optional.ofNullable(view.refresh()) : Optional.empty();
    }

    public Refresh requireRefresh() {
        return refresh()
                .orElseThrow(
                        () -> new PenstockException(BAD_ARGUMENTS, name + " is not a materialized view with REFRESH"));
    }

    /** Present for a materialized view without REFRESH: the table whose new rows it receives. */
    public Optional<TableName> source() {
        return definition instanceof ViewDefinition view && view.refresh() == null
                ? view.query().firstTable()
                : Optional.empty();
    }
}
