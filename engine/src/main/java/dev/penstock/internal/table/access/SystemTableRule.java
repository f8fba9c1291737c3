package dev.penstock.internal.table.access;

import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

/**
 * Who may read a system table, and which of its rows they see. A table without a rule needs a grant of SELECT, and then
 * shows all its rows.
 *
 * @param needsGrant whether only a user with SELECT on the system table may read it
 * @param columns those that say what a row is about. They are strings, and never NULL
 * @param shows whether a user sees the row that has these values in them
 */
public record SystemTableRule(boolean needsGrant, List<String> columns, BiPredicate<Principal, List<String>> shows) {
    private static final SystemTableRule OPEN = new SystemTableRule(false, List.of(), (user, row) -> true);
    private static final Map<String, SystemTableRule> RULES = new HashMap<>();

    static {
        add(OPEN, "one", "numbers", "numbers_mt", "zeros", "zeros_mt");
        add(OPEN, "functions", "table_functions", "data_type_families", "settings", "merge_tree_settings");
        // These leave out by themselves what their reader may not see.
        add(OPEN, "users", "roles", "grants", "role_grants", "current_roles", "enabled_roles");
        add(OPEN, "row_policies", "settings_profiles", "settings_profile_elements");

        add(new SystemTableRule(false, List.of("name"), (user, row) -> showsDatabase(user, row.get(0))), "databases");
        add(ofTables("name", (user, table) -> isTemporary(table) || showsTable(user, table)), "tables", "dictionaries");
        add(
                new SystemTableRule(
                        false,
                        List.of("database", "table", "name"),
                        (user, row) -> isTemporary(table(row)) || showsColumn(user, table(row), row.get(2))),
                "columns");
        add(ofTables("table", SystemTableRule::showsTable), "replicas", "kafka_tables", "kafka_gaps");
        add(ofTables("table", SystemTableRule::showsColumns), "projections", "data_skipping_indices");
        add(
                new SystemTableRule(
                        false,
                        List.of("name"),
                        (user, row) -> user.has(Grant.of(Privilege.SHOW_NAMED_COLLECTIONS, row.get(0)))),
                "named_collections");

        // A part has the value of its partition, and a count of all its rows.
        add(ofTables("table", SystemTableRule::showsRowCounts), "parts", "detached_parts", "projection_parts");
        add(ofTables("table", SystemTableRule::showsRowCounts), "merges", "replication_queue", "part_log");
        add(
                ofTables("table", (user, table) -> showsRowCounts(user, table) && showsColumns(user, table)),
                "parts_columns");

        // Statements, messages and errors quote values. Those of a Kafka table reach tables that may have other rights.
        add(ofTables("table", SystemTableRule::showsValues), "mutations");
        add(
                ofTables("table", SystemTableRule::showsValues).withGrant(),
                "dead_letter_queue",
                "kafka_outbox",
                "kafka_unknown_keys");
        add(
                ofTables("table", SystemTableRule::showsRowCounts).withGrant(),
                "kafka_consumers",
                "kafka_consumers_info",
                "kafka_history",
                "kafka_takeovers",
                "kafka_outboxes",
                "replays");
        add(ofTables("view", SystemTableRule::showsRowCounts).withGrant(), "view_refreshes");

        add(
                ofUsers(Grant.of(Privilege.SELECT, Database.SYSTEM, "processes"), Grant.of(Privilege.KILL_QUERY)),
                "processes");
        add(ofUsers(Grant.of(Privilege.SELECT, Database.SYSTEM, "query_log")), "query_log");
    }

    private static void add(SystemTableRule rule, String... tables) {
        Arrays.stream(tables).forEach(table -> RULES.put(table, rule));
    }

    private static SystemTableRule ofTables(String column, BiPredicate<Principal, TableName> shows) {
        return new SystemTableRule(false, List.of("database", column), (user, row) -> shows.test(user, table(row)));
    }

    /** Users see their own rows, and with any of the grants those of all users. */
    private static SystemTableRule ofUsers(Grant... grants) {
        return new SystemTableRule(
                false,
                List.of("user"),
                (user, row) ->
                        row.get(0).equals(user.name()) || Arrays.stream(grants).anyMatch(user::has));
    }

    private SystemTableRule withGrant() {
        return new SystemTableRule(true, columns, shows);
    }

    private static TableName table(List<String> row) {
        return new TableName(row.get(0), row.get(1));
    }

    /** A session's own temporary tables are listed without a database, and those of other sessions are not listed. */
    private static boolean isTemporary(TableName table) {
        return TableName.TEMPORARY.equals(table.database());
    }

    private static Optional<SystemTableRule> of(TableName table) {
        return Optional.ofNullable(Database.SYSTEM.equals(table.database()) ? RULES.get(table.table()) : null);
    }

    static boolean needsNoGrant(TableName table) {
        return of(table).filter(rule -> !rule.needsGrant).isPresent();
    }

    /** Present if it is a system table that may hide rows from the user. */
    static Optional<SystemTableRule> filtering(TableName table, Principal user) {
        return of(table).filter(rule -> !rule.columns.isEmpty() && !user.has(Grant.of(Privilege.ALL)));
    }

    public static boolean showsDatabase(Principal user, String database) {
        return database.equals(Database.SYSTEM) || user.hasAny(Grant.of(Privilege.SHOW_DATABASES, database));
    }

    public static boolean showsTable(Principal user, TableName table) {
        return needsNoGrant(table) || user.hasAny(Privilege.SHOW_TABLES, table);
    }

    public static boolean showsColumn(Principal user, TableName table, String column) {
        return needsNoGrant(table) || user.has(Privilege.SHOW_COLUMNS, table, column);
    }

    /** Whether the user may see the whole definition. */
    public static boolean showsColumns(Principal user, TableName table) {
        return needsNoGrant(table) || user.has(Privilege.SHOW_COLUMNS, table);
    }

    public static boolean showsRowCounts(Principal user, TableName table) {
        return user.has(Privilege.SHOW_TABLES, table) && !user.isKeptFromRowsOf(table);
    }

    private static boolean showsValues(Principal user, TableName table) {
        return user.has(Privilege.SELECT, table) && !user.isKeptFromRowsOf(table);
    }

    /** The term is volatile, so that no cache takes one user's result for another's. */
    Term condition(TableInput table, Principal user) {
        Map<List<String>, Boolean> known = new ConcurrentHashMap<>();
        Kernel kernel = values -> known.computeIfAbsent(
                        Arrays.stream(values).map(Object::toString).toList(), row -> shows.test(user, row))
                ? 1L
                : 0L;
        return Terms.asVolatile(Terms.java(
                IntegerType.UINT8, kernel, columns.stream().map(table::variable).toArray(Term[]::new)));
    }
}
