package dev.penstock.internal.table.query;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.access.UserIdentity;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.ClusterFunction;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.context.TablePattern;
import dev.penstock.internal.sql.context.UserFunctions;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.access.ReadGuard;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.TimeZones;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one statement, one block or one merge runs in: a snapshot, settings and a moment.
 *
 * @param substitutes stand in for tables, as a block of new rows does for the source of a materialized view
 * @param mayCallOut holds only for a statement's own query. Stored text runs again and again, with nobody asking
 */
public record QueryContext(
        QueryEnvironment environment,
        Snapshot snapshot,
        String currentDatabase,
        Settings settings,
        Instant now,
        Map<TableName, Supplier<TableInput>> substitutes,
        ViewNesting nesting,
        boolean mayCallOut,
        AccessContext access)
        implements AnalysisContext {

    public Catalog catalog() {
        return snapshot.catalog();
    }

    /** The table that a statement names, in the current database unless it names another. */
    public Table table(TableName name) {
        Table table = catalog().table(resolve(name));
        job().observer().uses(table.name());
        return table;
    }

    public Optional<Table> find(TableName name) {
        return catalog().find(resolve(name));
    }

    /** A temporary table hides the one of its name in the current database, except from the query of a view. */
    @Override
    public TableName resolve(TableName name) {
        boolean isNamedTemporary = TableName.TEMPORARY.equals(name.database());
        return job().session()
                .map(session -> new TableName(Database.temporaryName(session), name.table()))
                .filter(temporary -> isNamedTemporary
                        || (name.database() == null
                                && nesting.path().isEmpty()
                                && !access.isOfDefiner()
                                && job().hasTemporaryTable(name.table())))
                .orElse(name.in(currentDatabase));
    }

    /** An external table counts among the session's temporary tables, and hides the one of its name. */
    Optional<QueryJob.ExternalTable> externalTable(TableName name) {
        return Optional.ofNullable(job().externalTables().get(name.table()))
                .filter(unused ->
                        Database.temporaryName(job().session().orElseThrow()).equals(name.database()));
    }

    @Override
    public UserFunctions userFunctions() {
        return new UserFunctions(name -> snapshot.get(StoreKey.FUNCTIONS.child(name)));
    }

    /**
     * A CREATE or an ALTER is read again from its text, with the bodies of the users' functions in place of their calls. So
     * no stored definition depends on a function.
     */
    public Statement withFunctionsExpanded(Statement statement, byte[] text) {
        return (!statement.creates().isEmpty()
                                || statement instanceof Statement.Alter
                                || statement instanceof Statement.ChangeAccess)
                        && !snapshot.functions().isEmpty()
                ? Parser.statement(new Bytes(text), QuerySettings.parameters(settings), userFunctions()::expand)
                        .statement()
                : statement;
    }

    public PlanExecutor executor() {
        return environment.executor();
    }

    public QueryJob job() {
        return executor().job();
    }

    public Transactions transactions() {
        return environment.transactions();
    }

    public PartStore parts() {
        return environment.parts();
    }

    public Tables tables() {
        return environment.tables();
    }

    public Storages storages() {
        return tables().storages();
    }

    @Override
    public SchemaSources schemas() {
        return environment.schemas();
    }

    public InstantSource clock() {
        return environment.clock();
    }

    @Override
    public boolean isStoredText() {
        return !mayCallOut;
    }

    public AccessCatalog accessCatalog() {
        return new AccessCatalog(snapshot, tables().configuredUsers());
    }

    public QueryContext as(AccessContext other) {
        return new QueryContext(
                environment, snapshot, currentDatabase, settings, now, substitutes, nesting, mayCallOut, other);
    }

    /** With the rights that a view's query has. A materialized view that names no definer has the server's. */
    public QueryContext asDefinerOf(Table view) {
        SqlSecurity.Rights usual = view.target().isPresent() ? SqlSecurity.Rights.NONE : SqlSecurity.Rights.INVOKER;
        SqlSecurity security = view.security().orElse(new SqlSecurity(usual, null));
        AccessContext own = switch (security.rights()) {
            case INVOKER -> access;
            case NONE -> access.asDefiner(Principal.SERVER);
            case DEFINER -> access.asDefiner(accessCatalog().definer(Objects.requireNonNull(security.definer())));
        };
        return as(view.target().isPresent() ? own.forCopying() : own);
    }

    /**
     * For reading with the rights of a view's definer. The reader's settings could change what the view's query means, and
     * {@code additional_table_filters} could run any subquery in it.
     */
    QueryContext readingAs(AccessContext definer) {
        Settings kept = access.holder().has(Grant.of(Privilege.ALL)) ? settings : QuerySettings.forDefiner(settings);
        return new QueryContext(
                environment, snapshot, currentDatabase, kept, now, substitutes, nesting, mayCallOut, definer);
    }

    /** A policy's condition sees none of the query's settings and temporary tables, with which a user could bend it. */
    public ReadGuard guard(TableName table) {
        TableName policy = new TableName(table.database(), "The row policy on " + table.table());
        return new ReadGuard(
                table, access, subject -> withDefaultSettings().within(policy).as(AccessContext.of(subject)));
    }

    /** Refuses a database that does not exist. To a user who may not see it, it looks empty either way. */
    public void requireDatabase(String name) {
        if (!name.equals(Database.SYSTEM) && SystemTableRule.showsDatabase(access.holder(), name)) {
            catalog().database(name);
        }
    }

    /**
     * Refuses what would make the server reach outside its tables, unless the user may ask for that.
     *
     * @param use the subject of the error's sentence
     * @param alternative what to do in place of storing the call
     */
    public void requireCallOut(String use, Grant grant, String alternative) {
        if (isStoredText()) {
            throw new PenstockException(
                    ErrorCode.QUERY_NOT_ALLOWED,
                    use + " is allowed only in the query of a SELECT, an INSERT or a CREATE TABLE. " + alternative);
        }
        if (caller().user().readOnly()) {
            throw new PenstockException(
                    ErrorCode.READONLY, use + " makes the server call out, which a read-only user cannot ask for");
        }
        access.holder().require(grant);
    }

    /** For a statement's own query, which may read topics, files and URLs. */
    public QueryContext callingOut() {
        return new QueryContext(
                environment, snapshot, currentDatabase, settings, now, substitutes, nesting, true, access);
    }

    /** For a materialized view, which must not lose rows to the limits of the query that feeds it. */
    public QueryContext substituting(TableName table, Supplier<TableInput> rows) {
        return new QueryContext(
                environment,
                snapshot,
                currentDatabase,
                LimitSettings.removeFrom(settings),
                now,
                Map.of(table, rows),
                nesting,
                false,
                access);
    }

    public QueryContext over(Snapshot other) {
        return asOtherNode(transactions().seen(other));
    }

    /** Over a snapshot as it is given, which may show the catalog of any node. */
    public QueryContext asOtherNode(Snapshot theirs) {
        return new QueryContext(
                environment, theirs, currentDatabase, settings, now, substitutes, nesting, mayCallOut, access);
    }

    /** Whether the snapshot shows the catalog of another node than the one for which the statement runs. */
    public boolean isOfOtherNode() {
        return !snapshot.hostId().equals(transactions().latest().hostId());
    }

    /** As if the tables were stored, each in place of any that has its name. */
    public QueryContext assuming(List<Table> tables) {
        Snapshot assumed = snapshot;
        for (Table table : tables) {
            assumed = assumed.without(
                    StoreKey.of(catalog().tableEvenIfDetached(table.name()).orElse(table))
                            .path());
            assumed = assumed.with(StoreKey.of(table), assumed.entryWith(table), 0);
        }
        return over(assumed);
    }

    public QueryContext withDefaultSettings() {
        return new QueryContext(
                environment,
                snapshot,
                currentDatabase,
                QuerySettings.defaults(),
                now,
                substitutes,
                nesting,
                false,
                access);
    }

    /** For stored text, whose names mean the same whichever database a session is in. */
    public QueryContext in(String database) {
        return new QueryContext(environment, snapshot, database, settings, now, substitutes, nesting, false, access);
    }

    /** For what computes a table's rows, whose aggregate states must have the layout of the table's columns. */
    public QueryContext makingStatesFor(Table table) {
        boolean isLegacy = table.hasLegacyStates();
        return isLegacy == makesLegacyStates() ? this : with(SettingsClause.of(QuerySettings.LEGACY_STATES, isLegacy));
    }

    /** For the query of a view or a dictionary, which reads whole tables. */
    public QueryContext within(TableName name) {
        return new QueryContext(
                environment,
                snapshot,
                name.requireDatabase(),
                settings,
                now,
                Map.of(),
                nesting.entering(name),
                false,
                access);
    }

    public boolean hasRows(Relation relation) {
        Relation first = new Limit(relation, 0, OptionalLong.of(1));
        return executor().collect(Plan.of(first, List.of(Constant.of(1)))).rowCount() > 0;
    }

    @Override
    public Caller caller() {
        return job().caller();
    }

    @Override
    public UserIdentity identity() {
        return access.session().identity();
    }

    @Override
    public void requireAllowed(SettingsClause clause) {
        access.holder().requireSettings(clause.texts());
    }

    @Override
    public Dictionary dictionary(String given) {
        TableName name = TableName.ofDotted(given).in(currentDatabase);
        guard(name)
                .requireLookup(catalog()
                        .find(name)
                        .filter(table -> table.is(Statement.ObjectKind.TABLE)
                                && SystemTableRule.showsTable(access.holder(), name))
                        .isPresent());
        return TimeZones.withinServers(() -> tables().dictionaries().get(name, this));
    }

    @Override
    public QueryContext with(SettingsClause clause) {
        return new QueryContext(
                environment,
                snapshot,
                currentDatabase,
                settings.with(clause.texts()),
                now,
                substitutes,
                nesting,
                mayCallOut,
                access);
    }

    @Override
    public @Nullable Object evaluate(Term term) {
        return executor().evaluate(term);
    }

    @Override
    public TableInput open(TableName name, boolean isFinal) {
        return tables().open(name, isFinal, this);
    }

    @Override
    public Optional<TableInput> openView(TableName name, Supplier<Map<String, Term>> parameters) {
        return tables().openView(name, parameters, this);
    }

    @Override
    public TableInput openMerge(TablePattern pattern) {
        List<Table> tables = MergeTableInput.matching(pattern, this);
        return new MergeTableInput(MergeTableInput.commonColumns(tables, this), tables, false, withoutSubstitutes());
    }

    @Override
    public TableInput openCluster(ClusterFunction call) {
        return ShardReader.ofFunction(call, withoutSubstitutes());
    }

    /** In a materialized view, a table function reads the stored rows of every table, the view's source included. */
    private QueryContext withoutSubstitutes() {
        return new QueryContext(
                environment, snapshot, currentDatabase, settings, now, Map.of(), nesting, mayCallOut, access);
    }

    @Override
    public TableInput openFiles(FileFunctionCall call) {
        return tables().files().apply(call, this);
    }

    @Override
    public TableInput openTopic(KafkaTableFunction call) {
        return tables().topics().apply(call, this);
    }
}
