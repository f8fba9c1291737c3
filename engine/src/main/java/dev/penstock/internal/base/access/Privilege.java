package dev.penstock.internal.base.access;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** ClickHouse's privileges, as far as Penstock has what they allow. A group stands for all the privileges below it. */
public enum Privilege {
    ALL(null, Level.GROUP, "ALL PRIVILEGES"),
    SHOW(ALL, Level.GROUP),
    SHOW_DATABASES(SHOW, Level.DATABASE),
    SHOW_TABLES(SHOW, Level.TABLE),
    SHOW_COLUMNS(SHOW, Level.COLUMN),
    SHOW_DICTIONARIES(SHOW, Level.TABLE),
    SELECT(ALL, Level.COLUMN),
    INSERT(ALL, Level.COLUMN),
    ALTER(ALL, Level.GROUP),
    ALTER_TABLE(ALTER, Level.GROUP),
    ALTER_UPDATE(ALTER_TABLE, Level.COLUMN, "UPDATE"),
    ALTER_DELETE(ALTER_TABLE, Level.COLUMN, "DELETE"),
    ALTER_COLUMN(ALTER_TABLE, Level.GROUP),
    ALTER_ADD_COLUMN(ALTER_COLUMN, Level.COLUMN, "ADD COLUMN"),
    ALTER_MODIFY_COLUMN(ALTER_COLUMN, Level.COLUMN, "MODIFY COLUMN"),
    ALTER_DROP_COLUMN(ALTER_COLUMN, Level.COLUMN, "DROP COLUMN"),
    ALTER_COMMENT_COLUMN(ALTER_COLUMN, Level.COLUMN, "COMMENT COLUMN"),
    ALTER_CLEAR_COLUMN(ALTER_COLUMN, Level.COLUMN, "CLEAR COLUMN"),
    ALTER_RENAME_COLUMN(ALTER_COLUMN, Level.COLUMN, "RENAME COLUMN"),
    ALTER_MATERIALIZE_COLUMN(ALTER_COLUMN, Level.COLUMN, "MATERIALIZE COLUMN"),
    ALTER_MODIFY_COMMENT(ALTER_TABLE, Level.TABLE, "MODIFY COMMENT"),
    ALTER_INDEX(ALTER_TABLE, Level.GROUP, "INDEX"),
    ALTER_ORDER_BY(ALTER_INDEX, Level.TABLE, "ALTER MODIFY ORDER BY", "MODIFY ORDER BY"),
    ALTER_SAMPLE_BY(ALTER_INDEX, Level.TABLE, "ALTER MODIFY SAMPLE BY", "MODIFY SAMPLE BY"),
    ALTER_ADD_INDEX(ALTER_INDEX, Level.TABLE, "ADD INDEX"),
    ALTER_DROP_INDEX(ALTER_INDEX, Level.TABLE, "DROP INDEX"),
    ALTER_MATERIALIZE_INDEX(ALTER_INDEX, Level.TABLE, "MATERIALIZE INDEX"),
    ALTER_CLEAR_INDEX(ALTER_INDEX, Level.TABLE, "CLEAR INDEX"),
    ALTER_PROJECTION(ALTER_TABLE, Level.GROUP, "PROJECTION"),
    ALTER_ADD_PROJECTION(ALTER_PROJECTION, Level.TABLE, "ADD PROJECTION"),
    ALTER_DROP_PROJECTION(ALTER_PROJECTION, Level.TABLE, "DROP PROJECTION"),
    ALTER_MATERIALIZE_PROJECTION(ALTER_PROJECTION, Level.TABLE, "MATERIALIZE PROJECTION"),
    ALTER_CLEAR_PROJECTION(ALTER_PROJECTION, Level.TABLE, "CLEAR PROJECTION"),
    ALTER_CONSTRAINT(ALTER_TABLE, Level.GROUP, "CONSTRAINT"),
    ALTER_ADD_CONSTRAINT(ALTER_CONSTRAINT, Level.TABLE, "ADD CONSTRAINT"),
    ALTER_DROP_CONSTRAINT(ALTER_CONSTRAINT, Level.TABLE, "DROP CONSTRAINT"),
    ALTER_TTL(ALTER_TABLE, Level.TABLE, "ALTER MODIFY TTL", "MODIFY TTL"),
    ALTER_MATERIALIZE_TTL(ALTER_TABLE, Level.TABLE, "MATERIALIZE TTL"),
    ALTER_SETTINGS(
            ALTER_TABLE, Level.TABLE, "ALTER SETTING", "ALTER MODIFY SETTING", "MODIFY SETTING", "RESET SETTING"),
    ALTER_MOVE_PARTITION(ALTER_TABLE, Level.TABLE, "ALTER MOVE PART", "MOVE PARTITION", "MOVE PART"),
    ALTER_VIEW(ALTER, Level.GROUP),
    ALTER_VIEW_MODIFY_QUERY(ALTER_VIEW, Level.TABLE, "ALTER TABLE MODIFY QUERY"),
    ALTER_VIEW_MODIFY_REFRESH(ALTER_VIEW, Level.TABLE),
    ALTER_VIEW_MODIFY_SQL_SECURITY(ALTER_VIEW, Level.TABLE, "ALTER TABLE MODIFY SQL SECURITY"),
    CREATE(ALL, Level.GROUP),
    CREATE_DATABASE(CREATE, Level.DATABASE),
    CREATE_TABLE(CREATE, Level.TABLE),
    CREATE_VIEW(CREATE, Level.TABLE),
    CREATE_DICTIONARY(CREATE, Level.TABLE),
    CREATE_TEMPORARY_TABLE(CREATE, Level.GLOBAL),
    CREATE_ARBITRARY_TEMPORARY_TABLE(CREATE, Level.GLOBAL),
    CREATE_FUNCTION(CREATE, Level.GLOBAL),
    DROP(ALL, Level.GROUP),
    DROP_DATABASE(DROP, Level.DATABASE),
    DROP_TABLE(DROP, Level.TABLE),
    DROP_VIEW(DROP, Level.TABLE),
    DROP_DICTIONARY(DROP, Level.TABLE),
    DROP_FUNCTION(DROP, Level.GLOBAL),
    TRUNCATE(ALL, Level.TABLE, "TRUNCATE TABLE"),
    OPTIMIZE(ALL, Level.TABLE, "OPTIMIZE TABLE"),
    BACKUP(ALL, Level.TABLE),
    KILL_QUERY(ALL, Level.GLOBAL),
    ACCESS_MANAGEMENT(ALL, Level.GROUP),
    CREATE_USER(ACCESS_MANAGEMENT, Level.NAME),
    ALTER_USER(ACCESS_MANAGEMENT, Level.NAME),
    DROP_USER(ACCESS_MANAGEMENT, Level.NAME),
    CREATE_ROLE(ACCESS_MANAGEMENT, Level.NAME),
    ALTER_ROLE(ACCESS_MANAGEMENT, Level.NAME),
    DROP_ROLE(ACCESS_MANAGEMENT, Level.NAME),
    ROLE_ADMIN(ACCESS_MANAGEMENT, Level.GLOBAL),
    CREATE_ROW_POLICY(ACCESS_MANAGEMENT, Level.TABLE, "CREATE POLICY"),
    ALTER_ROW_POLICY(ACCESS_MANAGEMENT, Level.TABLE, "ALTER POLICY"),
    DROP_ROW_POLICY(ACCESS_MANAGEMENT, Level.TABLE, "DROP POLICY"),
    CREATE_SETTINGS_PROFILE(ACCESS_MANAGEMENT, Level.GLOBAL, "CREATE PROFILE"),
    ALTER_SETTINGS_PROFILE(ACCESS_MANAGEMENT, Level.GLOBAL, "ALTER PROFILE"),
    DROP_SETTINGS_PROFILE(ACCESS_MANAGEMENT, Level.GLOBAL, "DROP PROFILE"),
    ALLOW_SQL_SECURITY_NONE(
            ACCESS_MANAGEMENT, Level.GLOBAL, "CREATE SQL SECURITY NONE", "SQL SECURITY NONE", "SECURITY NONE"),
    SHOW_ACCESS(ACCESS_MANAGEMENT, Level.GROUP),
    SHOW_USERS(SHOW_ACCESS, Level.GLOBAL, "SHOW CREATE USER"),
    SHOW_ROLES(SHOW_ACCESS, Level.GLOBAL, "SHOW CREATE ROLE"),
    SHOW_ROW_POLICIES(SHOW_ACCESS, Level.TABLE, "SHOW POLICIES", "SHOW CREATE ROW POLICY", "SHOW CREATE POLICY"),
    SHOW_SETTINGS_PROFILES(
            SHOW_ACCESS, Level.GLOBAL, "SHOW PROFILES", "SHOW CREATE SETTINGS PROFILE", "SHOW CREATE PROFILE"),
    NAMED_COLLECTION_ADMIN(ALL, Level.GROUP, "NAMED COLLECTION CONTROL"),
    ALTER_NAMED_COLLECTION(NAMED_COLLECTION_ADMIN, Level.NAME),
    CREATE_NAMED_COLLECTION(NAMED_COLLECTION_ADMIN, Level.NAME),
    DROP_NAMED_COLLECTION(NAMED_COLLECTION_ADMIN, Level.NAME),
    SHOW_NAMED_COLLECTIONS(NAMED_COLLECTION_ADMIN, Level.NAME),
    NAMED_COLLECTION(NAMED_COLLECTION_ADMIN, Level.NAME, "NAMED COLLECTION USAGE", "USE NAMED COLLECTION"),
    SET_DEFINER(ALL, Level.NAME),
    TABLE_ENGINE(ALL, Level.NAME),
    SYSTEM(ALL, Level.GROUP),
    SYSTEM_DROP_CACHE(SYSTEM, Level.GROUP, "DROP CACHE"),
    SYSTEM_DROP_FILESYSTEM_CACHE(SYSTEM_DROP_CACHE, Level.GLOBAL, "DROP FILESYSTEM CACHE"),
    SYSTEM_DROP_FORMAT_SCHEMA_CACHE(SYSTEM_DROP_CACHE, Level.GLOBAL, "DROP FORMAT SCHEMA CACHE"),
    SYSTEM_RELOAD_DICTIONARY(
            SYSTEM,
            Level.GLOBAL,
            "SYSTEM RELOAD DICTIONARIES",
            "RELOAD DICTIONARY",
            "RELOAD DICTIONARIES",
            "SYSTEM RELOAD"),
    SYSTEM_MERGES(SYSTEM, Level.TABLE, "SYSTEM STOP MERGES", "SYSTEM START MERGES", "STOP MERGES", "START MERGES"),
    SYSTEM_MOVES(SYSTEM, Level.TABLE, "SYSTEM STOP MOVES", "SYSTEM START MOVES", "STOP MOVES", "START MOVES"),
    SYSTEM_TTL_MERGES(
            SYSTEM,
            Level.TABLE,
            "SYSTEM STOP TTL MERGES",
            "SYSTEM START TTL MERGES",
            "STOP TTL MERGES",
            "START TTL MERGES"),
    SYSTEM_VIEWS(
            SYSTEM,
            Level.TABLE,
            "SYSTEM REFRESH VIEW",
            "SYSTEM START VIEWS",
            "SYSTEM STOP VIEWS",
            "SYSTEM START VIEW",
            "SYSTEM STOP VIEW",
            "SYSTEM CANCEL VIEW"),
    SYSTEM_STREAMING_ENGINES(SYSTEM, Level.TABLE, "SYSTEM BACKGROUND"),
    SYSTEM_DROP_REPLICA(SYSTEM, Level.TABLE, "DROP REPLICA"),
    SYSTEM_SYNC_REPLICA(SYSTEM, Level.TABLE, "SYNC REPLICA", "SYSTEM RESTART REPLICA", "RESTART REPLICA"),
    SYSTEM_FLUSH_LOGS(SYSTEM, Level.GLOBAL, "FLUSH LOGS", "SYSTEM FLUSH"),
    DICT_GET(
            ALL,
            Level.TABLE,
            "DICTGET",
            "DICTHAS",
            "DICTGETHIERARCHY",
            "DICTGETCHILDREN",
            "DICTGETDESCENDANTS",
            "DICTISIN"),
    READ(ALL, Level.NAME, "SOURCE READ"),
    WRITE(ALL, Level.NAME, "SOURCE WRITE"),
    CLUSTER(ALL, Level.GLOBAL);

    /** The smallest thing that a privilege can be granted on. */
    public enum Level {
        GROUP(0),
        GLOBAL(0),
        /** Something outside all databases: a user, a role, a named collection, a table engine or a source. */
        NAME(0),
        DATABASE(1),
        TABLE(2),
        COLUMN(3);

        private final int depth;

        Level(int depth) {
            this.depth = depth;
        }
    }

    /** The sources that READ and WRITE are granted on. */
    public static final String KAFKA = "KAFKA";

    public static final String URL = "URL";
    public static final String FILE = "FILE";
    public static final String S3 = "S3";

    private static final Map<Privilege, Set<Privilege>> LEAVES = Maps.toMap(
            List.of(values()),
            group -> Arrays.stream(values())
                    .filter(each -> each.level != Level.GROUP && each.isWithin(group))
                    .collect(Sets.toImmutableEnumSet()));

    private final @Nullable Privilege parent;
    private final Level level;
    private final ImmutableList<String> aliases;

    Privilege(@Nullable Privilege parent, Level level, String... aliases) {
        this.parent = parent;
        this.level = level;
        this.aliases = ImmutableList.copyOf(aliases);
    }

    /** The words must be in upper case. */
    public static Optional<Privilege> named(String words) {
        return Arrays.stream(values())
                .filter(each -> each.toString().equals(words) || each.aliases.contains(words))
                .findFirst();
    }

    /** The fewest names for some privileges that are held at a depth of {@link Grant#path}. */
    public static List<Privilege> summarize(Set<Privilege> leaves, int depth) {
        if (leaves.equals(ALL.leavesAt(depth))) {
            return List.of(ALL);
        }
        return Arrays.stream(values())
                .filter(each -> leaves.containsAll(each.leaves())
                        && (each.parent == null || !leaves.containsAll(each.parent.leaves())))
                .toList();
    }

    private boolean isWithin(Privilege group) {
        return this == group || (parent != null && parent.isWithin(group));
    }

    /** The privileges that it stands for, none of which is a group. */
    public Set<Privilege> leaves() {
        return Objects.requireNonNull(LEAVES.get(this));
    }

    /** Those of its leaves that apply to the server (0), a database (1), a table (2) or a column (3). */
    public Set<Privilege> leavesAt(int depth) {
        return leaves().stream().filter(leaf -> leaf.level.depth >= depth).collect(Sets.toImmutableEnumSet());
    }

    /** Whether it is granted {@code ON name}, and not on a database or a table. */
    public boolean takesName() {
        return leaves().stream().allMatch(leaf -> leaf.level == Level.NAME);
    }

    @Override
    public String toString() {
        return this == DICT_GET ? "dictGet" : name().replace('_', ' ');
    }
}
