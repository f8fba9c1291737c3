package dev.penstock.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** system.query_log and system.part_log, on a server of their own. Each secret holds "hush". */
@Tag("slow")
class SystemLogsTest {
    @TempDir
    static Path directory;

    private static PenstockServer server;

    private final String name = Fixture.uniqueName();

    @BeforeAll
    static void start() throws IOException {
        start("");
    }

    private static void start(String settings) throws IOException {
        Path config = Files.writeString(directory.resolve("server.yaml"), """
                http_port: 0
                data_dir: data
                query_memory_mb: 256
                users:
                  default: {readonly: false}
                  analyst: {readonly: true}
                """ + settings);
        server = PenstockServer.start(ConfigFile.read(config));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void createTable() {
        new Sql(server.url()).run("CREATE DATABASE " + name);
        unlogged().run("CREATE TABLE t (n UInt32, s String) ENGINE = MergeTree ORDER BY n");
        unlogged().run("SYSTEM STOP MERGES t");
    }

    @Test
    void aStatementHasARowForItsStartAndOneForItsEnd() {
        sql().run("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        sql().run("CREATE VIEW v AS SELECT n FROM t");
        sql().run("WITH 1 AS least SELECT n FROM v WHERE n > least");
        sql().post("SELECT * FROM missing");
        sql().post("SELECT throwIf(n = 2) FROM t");
        sql().post("SELEC 1");

        assertThat(
                        logged(
                                "type, query_kind, arrayMap(x -> splitByChar('.', x)[2], tables), written_rows, result_rows, exception_code"))
                .isEqualTo("""
                        QueryStart\tInsert\t['t']\t0\t0\t0
                        QueryFinish\tInsert\t['t']\t3\t3\t0
                        QueryStart\tCreate\t['t','v']\t0\t0\t0
                        QueryFinish\tCreate\t['t','v']\t0\t0\t0
                        QueryStart\tSelect\t['t','v']\t0\t0\t0
                        QueryFinish\tSelect\t['t','v']\t0\t2\t0
                        ExceptionBeforeStart\tSelect\t['missing']\t0\t0\t60
                        QueryStart\tSelect\t['t']\t0\t0\t0
                        ExceptionWhileProcessing\tSelect\t['t']\t0\t0\t395
                        ExceptionBeforeStart\t\t[]\t0\t0\t62""");
        assertThat(logged("exception")).contains("Code: 60. DB::Exception: Table", "(SYNTAX_ERROR)");
        assertThat(logged(
                        "DISTINCT normalized_query_hash = normalizedQueryHash(query), event_date = toDate(event_time)"))
                .isEqualTo("1\t1");
    }

    @Test
    void aRowSaysWhoAskedAndHow() {
        unlogged().run("INSERT INTO t SELECT number, 'x' FROM numbers(100)");
        Sql.send(sql().with("query", "SELECT sum(n) FROM t SETTINGS final = false")
                .with("query_id", name)
                .with("log_comment", "report")
                .with("log_queries_min_type", "QUERY_FINISH")
                .request()
                .header("User-Agent", "curious/1.0")
                .header("Referer", "http://127.0.0.1:" + server.url().getPort() + "/?password=hush"));

        assertThat(logged("""
                        query_id, user, address, interface, http_method, http_user_agent, endsWith(http_referer, '/'),
                        databases = [current_database], read_rows, read_bytes > 0, result_bytes, log_comment, Settings['final']"""))
                .isEqualTo(name + "\tdefault\t::ffff:127.0.0.1\t2\t1\tcurious/1.0\t1\t1\t100\t1\t8\treport\t0");
    }

    @Test
    void noSecretAndNoInsertedValueIsLogged() {
        List<String> statements = List.of(
                "CREATE NAMED COLLECTION " + name + " AS kafka_sasl_password = 'hush'",
                "CREATE NAMED COLECTION c AS kafka_sasl_password = 'hush'",
                "CREATE NAMED COLLECTION c AS kafka_sasl_password = 'never closed hush",
                "CREATE USER u IDENTIFIED BY 'hush' TYPO",
                "SELECT 1 SETTINGS format_avro_schema_registry_url = 'http://me:hush@127.0.0.1:1'",
                "SELECT {value:String}",
                "INSERT INTO t VALUES (1, 'hush')",
                "INSERT INTO t VALUES (hush, 'a')",
                "INSERT INTO t FORMAT CSV\nhush,a",
                "INSERT INTO t FORMAT JSONEachRow {\"n\": \"hush\"}",
                "INSERT INTO missing VALUES (1, 'hush')",
                "INSERT t FORMAT CSV\nhush,a",
                "INSRT INTO t VALUES (1, 'hush')",
                "INSERT INTO t VALUE (1, 'hush')");
        statements.forEach(sql().with("param_value", "hush").with("log_queries_min_type", "QUERY_FINISH")::post);
        sql().with("unknown_setting", "1").post("INSERT INTO t VALUES (1, 'hush')");

        assertThat(logged("*"))
                .hasLineCount(statements.size() + 1)
                .contains("kafka_sasl_password = \\'[HIDDEN]\\'", "\tINSERT INTO t VALUES\t", "missing does not exist")
                .doesNotContain("hush");
    }

    @Test
    void settingsChooseWhatIsLogged() {
        sql().run("SELECT 1 SETTINGS log_queries = 0");
        sql().run("SELECT 2 SETTINGS log_queries_probability = 0");
        sql().run("SELECT 3 SETTINGS log_queries_min_query_duration_ms = 100000");
        sql().run("SELECT 4 SETTINGS log_queries_min_type = 'EXCEPTION_BEFORE_START'");
        sql().run("SELECT 5 SETTINGS log_queries_cut_to_length = 8, log_query_settings = 0");

        assertThat(logged("query, Settings")).isEqualTo("SELECT 5\t{}\nSELECT 5\t{}");
        assertThat(sql().run("SELECT value FROM system.settings WHERE name = 'log_queries_probability'"))
                .isEqualTo("1");
        assertThat(sql().post("SET log_queries_probability = 2").text()).contains("a number from 0 to 1");
    }

    @Test
    void aReadOnlyUserSeesOnlyTheirOwnQueries() {
        Sql analyst = sql().with("user", "analyst");
        sql().run("SELECT 1");
        analyst.run("SELECT 2");

        assertThat(logged("DISTINCT user").lines()).containsExactlyInAnyOrder("default", "analyst");
        assertThat(analyst.run("SELECT DISTINCT user FROM system.query_log")).isEqualTo("analyst");
        assertThat(
                        analyst.run(
                                "SELECT (SELECT count() FROM system.query_log) = (SELECT countIf(user = 'analyst') FROM system.query_log)"))
                .isEqualTo("1");
    }

    @Test
    void thePartLogFollowsEachPartFromItsInsertToItsEnd() {
        sql().with("query_id", "first").run("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        sql().with("query_id", "second").run("INSERT INTO t VALUES (3, 'c')");
        sql().run("SYSTEM START MERGES t");
        sql().run("OPTIMIZE TABLE t");
        sql().with("query_id", "delete").run("DELETE FROM t WHERE n = 1");
        sql().run("DROP TABLE t");
        sql().run("SYSTEM FLUSH LOGS");

        assertThat(sql().run("""
                        SELECT event_type, part_name, rows, merged_from, read_rows, if(event_type = 'MergeParts', '', query_id)
                        FROM system.part_log WHERE database = currentDatabase() AND size_in_bytes > 0 ORDER BY 1, 2""")).isEqualTo("""
                        NewPart\tall_1_1_0\t2\t[]\t0\tfirst
                        NewPart\tall_2_2_0\t1\t[]\t0\tsecond
                        MergeParts\tall_1_2_1\t3\t['all_1_1_0','all_2_2_0']\t3\t
                        RemovePart\tall_1_1_0\t2\t[]\t0\t
                        RemovePart\tall_1_2_0\t2\t[]\t0\t
                        RemovePart\tall_1_2_1\t3\t[]\t0\t
                        RemovePart\tall_2_2_0\t1\t[]\t0\t
                        MutatePart\tall_1_2_0\t2\t['all_1_2_1']\t3\tdelete""");
    }

    @Test
    void aMergeThatFailsIsLoggedWithItsError() throws IOException {
        sql().run("INSERT INTO t VALUES (1, 'a')");
        sql().run("INSERT INTO t VALUES (2, 'b')");
        Path part = Path.of(sql().run("SELECT any(path) FROM system.parts WHERE database = currentDatabase()"));
        Files.write(part, new byte[(int) Files.size(part)]);
        sql().run("SYSTEM START MERGES t");
        assertThat(sql().post("OPTIMIZE TABLE t").succeeded()).isFalse();
        sql().run("DROP TABLE t");
        sql().run("SYSTEM FLUSH LOGS");

        assertThat(sql().run("""
                        SELECT DISTINCT event_type, part_name, rows, notEmpty(exception)
                        FROM system.part_log WHERE database = currentDatabase() AND error != 0""")).isEqualTo("MergeParts\tall_1_2_1\t0\t1");
    }

    @Test
    void rowsThatAreWaitingSurviveARestartAndALogCanBeTurnedOff() throws IOException {
        sql().run("INSERT INTO t VALUES (1, 'a')");
        server.close();
        start("query_log_days: 0\npart_log_days: 0\n");
        sql().run("INSERT INTO t VALUES (2, 'b')");
        server.close();
        start("");

        assertThat(logged("type")).isEqualTo("QueryStart\nQueryFinish");
        assertThat(
                        sql().run(
                                        "SELECT part_name FROM system.part_log WHERE database = currentDatabase() AND event_type = 'NewPart'"))
                .isEqualTo("all_1_1_0");
    }

    private Sql sql() {
        return new Sql(server.url()).with("database", name);
    }

    private Sql unlogged() {
        return sql().with("log_queries", "0");
    }

    private String logged(String columns) {
        unlogged().run("SYSTEM FLUSH LOGS");
        return unlogged()
                .run(
                        "SELECT %s FROM (SELECT * FROM system.query_log WHERE current_database = '%s' ORDER BY event_time_microseconds, type)"
                                .formatted(columns, name));
    }
}
