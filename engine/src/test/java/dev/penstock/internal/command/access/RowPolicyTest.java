package dev.penstock.internal.command.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.testing.TestEngine;
import dev.penstock.internal.testing.TestEngine.UserSession;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No way of reading a table gets round its row policies or its column grants. */
@Tag("slow")
class RowPolicyTest {
    private static TestEngine engine;
    private static UserSession ann;

    @BeforeAll
    static void start(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run(
                """
                CREATE TABLE t (id UInt64, owner String, v String, PROJECTION total (SELECT count(), max(v)))
                ENGINE = ReplacingMergeTree ORDER BY id SAMPLE BY id SETTINGS deduplicate_merge_projection_mode = 'rebuild'
                """,
                "INSERT INTO t VALUES (1, 'ann', '1'), (2, 'bob', 'covert')",
                "CREATE VIEW plain AS SELECT * FROM t",
                "CREATE VIEW of_id AS SELECT * FROM t WHERE id > {least:UInt8}",
                "CREATE TABLE spread AS t ENGINE = Distributed(default, default, t)",
                "CREATE TABLE buffered AS t ENGINE = Buffer(default, t, 1, 1, 1, 1, 1, 1, 1)",
                "CREATE TABLE merged AS t ENGINE = Merge(default, '^t$')",
                "CREATE TABLE source AS t ENGINE = Null",
                "CREATE MATERIALIZED VIEW feeder TO t AS SELECT * FROM source",
                "CREATE DATABASE own",
                "CREATE USER ann, bob",
                "GRANT SELECT, ALTER, DROP TABLE ON default.* TO ann, bob",
                "GRANT SELECT, INSERT, CREATE, DROP, dictGet, SYSTEM VIEWS ON own.* TO ann",
                "GRANT CLUSTER, CREATE TEMPORARY TABLE ON *.* TO ann",
                "CREATE ROW POLICY mine ON t USING owner = currentUser() TO ALL");
        ann = engine.signIn("ann");
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    private static void assertDenied(UserSession user, String statement) {
        assertThatThrownBy(() -> user.run(statement)).as(statement).hasMessageContaining("Not enough privileges");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "t",
                "t FINAL",
                "t SAMPLE 1",
                "plain",
                "of_id(least = 0)",
                "spread",
                "buffered",
                "merged",
                "feeder",
                "merge('^t$')",
                "(SELECT * FROM t UNION DISTINCT SELECT * FROM t)",
                "(SELECT * FROM t ORDER BY id DESC LIMIT 1)",
                "(SELECT (SELECT max(v) FROM t) AS v)",
                "(SELECT v, 'ann' AS owner FROM t)",
                "t AS a JOIN t AS b USING v",
                "(SELECT * FROM t SETTINGS additional_table_filters = {'t': '1'})"
            })
    void everyWayOfReadingSeesOnlyTheUsersRows(String source) {
        assertThat(ann.run("SELECT count(), max(v) FROM " + source)).isEqualTo("1\t1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "t WHERE toUInt8(v) = 1",
                "t WHERE NOT throwIf(id = 2)",
                "t FINAL PREWHERE toUInt8(v) = 1",
                "plain WHERE toUInt8(v) = 1",
                "t WHERE intDiv(1, 2 - id) = 1",
                "t JOIN numbers(2) n ON toUInt8(v) = n.number",
                "merged WHERE toUInt8(v) = 1"
            })
    void nothingIsComputedForAHiddenRow(String rest) {
        assertThat(ann.run("SELECT count() FROM " + rest)).isEqualTo("1");
    }

    @Test
    void aPolicyWithASubqueryCannotBeBentAndHidesErrorsToo() {
        engine.run(
                "CREATE TABLE listed ENGINE = MergeTree ORDER BY id AS SELECT 1 + number AS id, ['1', 'covert'][id] AS v FROM numbers(2)",
                "CREATE TABLE allowed ENGINE = Memory AS SELECT 1 AS id",
                "CREATE ROW POLICY listed ON listed USING id IN (SELECT id FROM allowed) TO ann");
        UserSession session = engine.signIn("ann");
        session.run("CREATE TEMPORARY TABLE allowed AS SELECT 2 AS id");

        assertThat(session.run("SELECT name FROM system.tables WHERE is_temporary"))
                .isEqualTo("allowed");
        assertThat(session.run("SELECT id FROM allowed")).isEqualTo("2");
        assertThat(session.run("SELECT v FROM listed WHERE toUInt8(v) = 1")).isEqualTo("1");
    }

    @Test
    void permissivePoliciesAddRowsAndRestrictiveOnesTakeThem() {
        engine.run(
                "CREATE DATABASE mixed",
                "CREATE TABLE mixed.n ENGINE = Memory AS SELECT number AS n FROM numbers(6)",
                "GRANT SELECT ON mixed.* TO ann, bob",
                "CREATE ROW POLICY low ON mixed.n USING n < 2 TO ann",
                "CREATE ROW POLICY high ON mixed.n USING n > 3 TO ann",
                "CREATE ROW POLICY odd ON mixed.* AS RESTRICTIVE USING n % 2 TO ALL EXCEPT default");
        String query = "SELECT arraySort(groupArray(n)) FROM mixed.n";

        assertThat(ann.run(query)).isEqualTo("[1,5]");
        assertThat(engine.signIn("bob").run(query)).isEqualTo("[1,3,5]");
        assertThat(engine.run(query)).isEqualTo("[0,1,2,3,4,5]");
    }

    @Test
    void oneUsersCachedFilterIsNotAnothersAndFiltersStillPrune() {
        engine.run("""
                CREATE TABLE large ENGINE = MergeTree ORDER BY n
                AS SELECT number AS n, if(n % 100000 = 0, 'ann', if(n = 50000, 'bob', 'ben')) AS owner FROM numbers(300000)
                """, "CREATE ROW POLICY mine ON large USING owner = currentUser() TO ann, bob");

        for (int run = 0; run < 3; run++) {
            assertThat(ann.run("SELECT count() FROM large WHERE n % 2 = 0")).isEqualTo("3");
        }
        assertThat(engine.signIn("bob").run("SELECT count() FROM large WHERE n % 2 = 0"))
                .isEqualTo("1");
        assertThat(ann.run("SELECT count() FROM large WHERE n < 10 SETTINGS max_rows_to_read = 150000"))
                .isEqualTo("1");
    }

    @Test
    void whatWorksOnAllRowsIsRefusedOrHidden() {
        engine.run(
                "CREATE TABLE lookup (id UInt64, v String) ENGINE = Join(ANY, LEFT, id)",
                "CREATE ROW POLICY none ON lookup USING 0 TO ann");

        assertDenied(ann, "SELECT joinGet('lookup', 'v', toUInt64(1))");
        assertDenied(ann, "UPDATE t SET owner = 'ann' WHERE 1");
        assertDenied(ann, "ALTER TABLE feeder DELETE WHERE toUInt8(v)");
        assertDenied(ann, "RENAME TABLE t TO own.taken");
        engine.run("GRANT BACKUP ON default.* TO ann", "GRANT WRITE ON S3 TO ann");
        assertDenied(ann, "BACKUP DATABASE default TO S3('http://s3.invalid/bucket/b')");
        assertDenied(ann, "CREATE MATERIALIZED VIEW own.filled ENGINE = Memory POPULATE AS SELECT v FROM spread");
        assertDenied(
                ann,
                "CREATE TABLE own.checked (n UInt8, CONSTRAINT c CHECK n IN (SELECT id FROM default.t)) ENGINE = Memory");
        assertThat(ann.run("EXPLAIN SELECT v FROM t")).doesNotContain("Rows", "Parts");
        assertThat(ann.run("SELECT count() FROM system.parts WHERE table = 't'"))
                .isEqualTo("0");
        assertThat(ann.run("SELECT total_rows FROM system.tables WHERE name = 't'"))
                .isEqualTo("\\N");
    }

    @Test
    void whatAUserCreatesHoldsOnlyThatUsersRows() {
        ann.run("CREATE TABLE own.copy ON CLUSTER default ENGINE = Memory AS SELECT v FROM t");
        ann.run("CREATE MATERIALIZED VIEW own.fed ENGINE = Memory POPULATE AS SELECT v FROM t");
        ann.run("CREATE MATERIALIZED VIEW own.refreshed REFRESH EVERY 1 YEAR ENGINE = Memory AS SELECT v FROM t");
        ann.run("CREATE TABLE own.replayed (v String) ENGINE = MergeTree ORDER BY v");
        ann.run("CREATE MATERIALIZED VIEW own.replaying TO own.replayed POPULATE AS SELECT v FROM t");
        ann.run("SYSTEM WAIT VIEW own.refreshed");
        ann.run(
                "CREATE DICTIONARY own.loaded (id UInt64, v String) PRIMARY KEY id SOURCE(CLICKHOUSE(DB default TABLE t)) LAYOUT(HASHED()) LIFETIME(0)");
        engine.run("INSERT INTO t VALUES (3, 'default', 'covert')", "SYSTEM RELOAD DICTIONARY own.loaded");

        assertThat(List.of("copy", "fed", "replayed", "refreshed", "loaded"))
                .allSatisfy(table ->
                        assertThat(ann.run("SELECT v FROM own." + table)).isEqualTo("1"));
        assertDenied(
                ann,
                "CREATE DICTIONARY own.other (id UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE t USER default)) LAYOUT(HASHED()) LIFETIME(0)");
        assertThatThrownBy(() -> engine.run("DROP USER ann")).hasMessageContaining("runs as the user ann");
    }

    @Test
    void aViewRunsAsItsDefinerAndHidesTheRest() {
        engine.run(
                "CREATE USER guest",
                "CREATE VIEW as_ann DEFINER = ann AS SELECT v FROM t",
                "CREATE VIEW narrowed SQL SECURITY NONE AS SELECT v FROM t WHERE id IN (SELECT 1)",
                "GRANT SELECT ON as_ann, SELECT ON narrowed, SELECT ON plain, SELECT ON merged, SELECT ON spread, SELECT ON buffered TO guest");
        UserSession guest = engine.signIn("guest");

        assertThat(guest.run("SELECT v FROM as_ann")).isEqualTo("1");
        assertThat(guest.run("SELECT v FROM narrowed WHERE toUInt8(v) = 1")).isEqualTo("1");
        assertThat(guest.run("SELECT count() FROM merged")).isEqualTo("0");
        Stream.of("plain", "spread", "buffered").forEach(table -> assertDenied(guest, "SELECT 1 FROM " + table));
    }

    @Test
    void aMaterializedViewStopsWithItsDefinersRightsAndCanBeHandedOver() {
        engine.run(
                "CREATE TABLE inbox (n UInt8) ENGINE = Null",
                "CREATE USER leaver",
                "GRANT SELECT ON inbox, CREATE VIEW ON kept TO leaver");
        engine.signIn("leaver").run("CREATE MATERIALIZED VIEW kept ENGINE = Memory AS SELECT n FROM inbox");
        engine.run("REVOKE SELECT ON inbox FROM leaver");

        assertDenied(engine::run, "INSERT INTO inbox VALUES (1)");
        engine.run(
                "ALTER TABLE kept MODIFY DEFINER = CURRENT_USER", "DROP USER leaver", "INSERT INTO inbox VALUES (2)");
        assertThat(engine.run("SELECT n FROM kept")).isEqualTo("2");

        engine.run("CREATE ROW POLICY none ON kept USING 0 TO ann");
        String inner = engine.run("SELECT target_table FROM system.tables WHERE name = 'kept'");
        assertThat(ann.run("SELECT count() FROM `" + inner + "`")).isEqualTo("0");
    }

    @Test
    void aColumnThatWasNotGrantedIsOutOfReach() {
        engine.run(
                "CREATE TABLE staff (id UInt8, covert UInt8, doubled ALIAS 2 * covert) ENGINE = KeeperMap('/staff') PRIMARY KEY id",
                "INSERT INTO staff VALUES (1, 2)",
                "CREATE USER clerk",
                "GRANT SELECT(id), ALTER UPDATE(id) ON staff, CREATE TABLE ON own.* TO clerk",
                "CREATE ROW POLICY paid ON staff USING covert > 0 TO ann");
        UserSession clerk = engine.signIn("clerk");

        assertThat(clerk.run("SELECT count(), max(id) FROM staff")).isEqualTo("1\t1");
        assertThat(clerk.run("SELECT name FROM system.columns WHERE table = 'staff'"))
                .isEqualTo("id");
        assertThat(clerk.run("SELECT * FROM system.tables WHERE name = 'staff'"))
                .doesNotContain("covert");
        assertThatThrownBy(() -> clerk.run("SELECT cover FROM staff")).hasMessageNotContaining("covert");
        Stream.of(
                        "SELECT * FROM staff",
                        "SELECT doubled FROM staff",
                        "SELECT id FROM staff WHERE covert = 2",
                        "SELECT id FROM staff ORDER BY covert",
                        "SELECT 1 FROM staff a JOIN staff b USING covert",
                        "SELECT (1, 2) IN staff",
                        "SELECT id FROM staff SETTINGS additional_table_filters = {'staff': 'covert = 2'}",
                        "UPDATE staff SET id = covert WHERE 1",
                        "CREATE TABLE own.twin (id UInt8, covert UInt8, doubled ALIAS 2 * covert) ENGINE = KeeperMap('/staff') PRIMARY KEY id")
                .forEach(statement -> assertDenied(clerk, statement));
    }

    @Test
    void aReadersSettingsDoNotReachIntoADefinersView() {
        engine.run(
                "CREATE TABLE pay ENGINE = MergeTree ORDER BY n AS SELECT 1 + number AS n FROM numbers(3)",
                "CREATE VIEW total SQL SECURITY NONE AS SELECT sum(n) AS s FROM pay",
                "CREATE VIEW masked SQL SECURITY NONE AS SELECT max(m) AS m FROM (SELECT 0 * n AS n, n AS m FROM pay)",
                "CREATE USER viewer",
                "GRANT SELECT ON total, SELECT ON masked TO viewer");
        UserSession viewer = engine.signIn("viewer");
        String filtered = "SELECT s FROM total SETTINGS additional_table_filters = {'default.pay': 'n = 2'}";

        assertThat(engine.run(filtered)).isEqualTo("2");
        assertThat(viewer.run(filtered)).isEqualTo("6");
        assertThat(viewer.run("SELECT m FROM masked SETTINGS prefer_column_name_to_alias = 1"))
                .isEqualTo("0");
        assertThatThrownBy(
                        () -> viewer.run(
                                "SELECT s FROM total SETTINGS max_rows_to_read = 1, max_block_size = 1, read_overflow_mode = 'break'"))
                .hasMessageContaining("Limit for rows to read exceeded");
    }

    @Test
    void aSessionsTimeZoneMovesNeitherAPolicyNorADefinersView() {
        engine.run(
                "CREATE TABLE timed ENGINE = Memory AS SELECT toDateTime('2026-01-01 23:00:00') AS at",
                "CREATE VIEW recent SQL SECURITY NONE AS SELECT at FROM timed WHERE toDate(at) >= '2026-01-02'",
                "CREATE ROW POLICY later ON timed USING toDate(at) >= '2026-01-02' TO ann");

        assertThat(List.of("timed", "recent"))
                .allSatisfy(table -> assertThat(
                                ann.run("SELECT count() FROM " + table + " SETTINGS session_timezone = 'Asia/Tokyo'"))
                        .isEqualTo("0"));
    }

    @Test
    void aViewsInnerTableGivesNoRightsOnTheTableBehindIt() {
        String create = "CREATE MATERIALIZED VIEW own.proxy ENGINE = %s AS SELECT v FROM own.origin";
        engine.run(
                "CREATE TABLE vault (v String, mark UInt8 DEFAULT 1) ENGINE = Memory",
                "INSERT INTO vault (v) VALUES ('covert')",
                "CREATE TABLE own.origin (v String) ENGINE = Null",
                "CREATE USER builder",
                "GRANT ALL ON own.* TO builder");
        UserSession builder = engine.signIn("builder");

        assertDenied(builder, create.formatted("Distributed(default, default, vault)"));
        assertDenied(builder, create.formatted("Buffer(default, vault, 1, 1, 1, 1, 1, 1, 1)"));
        engine.run("GRANT INSERT(v) ON vault TO builder");
        builder.run(create.formatted("Distributed(default, default, vault)"));
        builder.run("INSERT INTO own.origin VALUES ('given')");
        assertDenied(builder, "SELECT v FROM own.proxy");

        builder.run(
                "CREATE TABLE own.front (v String, mark UInt8 DEFAULT 2) ENGINE = Distributed(default, default, vault)");
        assertDenied(builder, "INSERT INTO own.front (v) VALUES ('marked')");
        assertThat(engine.run("SELECT count(), max(mark) FROM vault")).isEqualTo("2\t1");
    }

    @Test
    void aTemporaryTableGivesNoRightsOnTheTableThatItHides() {
        engine.run(
                "CREATE TABLE ledger ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n",
                "CREATE TABLE entries (n UInt8, CONSTRAINT known CHECK n IN ledger OR n = 3) ENGINE = Null",
                "CREATE MATERIALIZED VIEW accepted ENGINE = Memory AS SELECT n FROM entries WHERE n IN ledger",
                "CREATE USER temp",
                "GRANT CLUSTER, CREATE TEMPORARY TABLE ON *.*, SELECT ON ledger, INSERT ON entries TO temp");
        UserSession temp = engine.signIn("temp");
        temp.run("CREATE TEMPORARY TABLE ledger AS SELECT arrayJoin([2, 3]) AS n");

        assertDenied(temp, "TRUNCATE ledger ON CLUSTER default");
        assertDenied(temp, "DROP TABLE ledger ON CLUSTER default");
        assertThatThrownBy(() -> temp.run("INSERT INTO entries VALUES (2)")).hasMessageContaining("violates");
        temp.run("INSERT INTO entries VALUES (1), (3)");
        temp.run("DROP TABLE ledger");
        assertThat(engine.run("SELECT n FROM accepted")).isEqualTo("1");
        assertThat(engine.run("SELECT n FROM ledger")).isEqualTo("1");
    }

    @Test
    void aVirtualColumnOrAMutationOfDeadLettersNeedsAllThatItCouldShow() {
        engine.run(
                "CREATE TABLE parted (id UInt8, covert UInt8) ENGINE = MergeTree PARTITION BY covert ORDER BY id",
                "CREATE USER partial",
                "GRANT SELECT ON parted, SELECT, ALTER DELETE ON system.dead_letter_queue TO partial",
                "REVOKE SELECT(covert) ON parted FROM partial");
        UserSession partial = engine.signIn("partial");

        assertDenied(partial, "SELECT _partition_id FROM parted");
        assertDenied(partial, "DELETE FROM system.dead_letter_queue WHERE toUInt8(raw_message)");
    }
}
