package dev.penstock.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.ReleaseVersion;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpRequestsTest {
    private final Sql sql = Fixture.sql();

    @ParameterizedTest
    @ValueSource(strings = {"/ping", "/", "/?user=anyone"})
    void pingNeedsNothing(String path) {
        assertThat(Sql.send(HttpRequest.newBuilder(sql.url().resolve(path))).text())
                .isEqualTo("Ok.\n");
    }

    @Test
    void theStatementIsTheUrlThenANewlineThenTheBody() {
        assertThat(Sql.send(sql.with("query", "SELECT 'é+ &'").request()).text())
                .isEqualTo("é+ &\n");
        assertThat(sql.with("query", "SELECT 1 -- a comment").run("+ 2")).isEqualTo("3");
    }

    @Test
    void aFormBodyIsNotDecoded() {
        Answer answer = Sql.send(sql.request()
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(BodyPublishers.ofString("SELECT 'a+b%20&c=d'")));

        assertThat(answer.text()).isEqualTo("a+b%20&c=d\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        name="param_x"                 | -- | it's é
        name="param_x"                 |    | is cut short
        name="t"; filename="rows.csv"  | -- | the file part t, is not supported
        name="max_threads"             | -- | Put max_threads in the URL
        """)
    void aMultipartFormHoldsTheStatementAndItsParameters(String field, String ending, String expected) {
        String part = "--b\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n";
        String form = part.formatted("name=\"query\"", "SELECT {x:String} FORMAT Raw")
                + part.formatted(field, "it's é")
                + (ending == null ? "" : "--b--\r\n");

        Answer answer = Sql.send(sql.request()
                .header("Content-Type", "multipart/form-data; boundary=b")
                .POST(BodyPublishers.ofString(form)));

        assertThat(answer.text()).contains(expected);
    }

    @Test
    void aQuotaKeyAndAWishForStackTracesChangeNothing() {
        Answer answer = sql.with("quota_key", "k").with("stacktrace", "1").post("SELECT 1");

        assertThat(answer.text()).isEqualTo("1\n");
        assertThat(answer.header("X-ClickHouse-Timezone")).isEqualTo("UTC");
    }

    @Test
    void headersWinOverParameters() {
        String database = Fixture.newDatabase();
        Sql overridden = sql.with("query", "SELECT currentDatabase()")
                .with("database", "default")
                .with("default_format", "JSONEachRow");

        Answer answer = Sql.send(
                overridden.request().header("X-ClickHouse-Database", database).header("X-ClickHouse-Format", "CSV"));

        assertThat(answer.text()).isEqualTo('"' + database + "\"\n");
        assertThat(answer.header("X-ClickHouse-Format")).isEqualTo("CSV");
        assertThat(answer.header("Content-Type")).startsWith("text/csv");
    }

    @Test
    void otherParametersAreSettings() {
        assertThat(sql.with("format_csv_delimiter", "|").run("SELECT 1, 2 FORMAT CSV"))
                .isEqualTo("1|2");
        assertThat(sql.with("no_such_setting", "1").post("SELECT 1").errorName())
                .isEqualTo("UNKNOWN_SETTING");
    }

    @Test
    void getIsReadOnly() {
        Answer answer = Sql.send(
                sql.with("query", "CREATE DATABASE " + Fixture.uniqueName()).request());

        assertThat(answer.errorName()).isEqualTo("READONLY");
    }

    @Test
    void theSummaryCountsRowsAsStrings() {
        Sql database = withTable();

        Answer insert = database.with("query", "INSERT INTO t FORMAT CSV").post("1\n2\n3\n");
        Answer select = database.with("query_id", "mine").post("SELECT * FROM t WHERE n > 1");

        assertThat(insert.header("X-ClickHouse-Summary")).contains("\"written_rows\":\"3\"");
        assertThat(select.header("X-ClickHouse-Summary")).contains("\"result_rows\":\"2\"", "\"result_bytes\":\"4\"");
        assertThat(select.header("X-ClickHouse-Query-Id")).isEqualTo("mine");
        assertThat(select.header("X-ClickHouse-Exception-Tag")).matches("[a-z]{16}");
    }

    @Test
    void aBodyWaitsForContinueAndArrivesInChunks() {
        Sql database = withTable();
        byte[] rows = "7\n".repeat(500_000).getBytes(UTF_8);

        Answer answer = Sql.send(database.with("query", "INSERT INTO t FORMAT TSV")
                .request()
                .expectContinue(true)
                .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(rows))));

        assertThat(answer.status()).isEqualTo(200);
        assertThat(database.run("SELECT sum(n) FROM t")).isEqualTo("3500000");
    }

    @Test
    void aBodyThatBreaksOffInsertsNothing() throws IOException {
        Sql database = withTable();

        try (RawConnection connection = new RawConnection(database)) {
            connection.post("INSERT INTO t FORMAT TSV\n1\n2\n", 1000);
            connection.stopSending();
            assertThat(connection.readToEnd()).contains("(NETWORK_ERROR)");
        }
        assertThat(database.run("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void anEarlyErrorReachesAClientThatReadsOnlyAfterSendingALargeBody() throws IOException {
        String body = "INSERT INTO missing FORMAT TSV\n" + "1\n".repeat(16 << 20);

        try (RawConnection connection = new RawConnection(sql)) {
            connection.post(body, body.length());
            connection.stopSending();
            assertThat(connection.readToEnd()).startsWith("HTTP/1.1 404").contains("(UNKNOWN_TABLE)");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELEC 1                     | 400 | 62 | SYNTAX_ERROR
            SELECT * FROM missing       | 404 | 60 | UNKNOWN_TABLE
            SELECT nothing_like_it(1)   | 404 | 46 | UNKNOWN_FUNCTION
            CREATE DATABASE default     | 500 | 82 | DATABASE_ALREADY_EXISTS
            """)
    void errorsHaveClickHousesTextAndStatus(String statement, int status, String code, String name) {
        Answer answer = sql.post(statement);

        assertThat(answer.status()).isEqualTo(status);
        assertThat(answer.header("X-ClickHouse-Exception-Code")).isEqualTo(code);
        assertThat(answer.text())
                .startsWith("Code: " + code + ". DB::Exception: ")
                .endsWith(". (" + name + ") (version " + ReleaseVersion.FULL + ")\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            role=admin                    | 500 | There is no role admin
            user=alice                    | 403 | config has no users
            password=hunter2              | 403 | config has no users
            wait_end_of_query=yes         | 400 | wait_end_of_query cannot be 'yes'
            query_id=a%0d%0aX-Evil:1      | 400 | no control characters
            database=a&database=b         | 400 | database is given twice
            session_timeout=3601          | 500 | (INVALID_SESSION_TIMEOUT)
            """)
    void parametersAreRefusedByName(String parameters, int status, String message) {
        Answer answer = Sql.send(HttpRequest.newBuilder(sql.url().resolve("/?query=SELECT+1&" + parameters)));

        assertThat(answer.status()).isEqualTo(status);
        assertThat(answer.text()).contains(message).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Content-Encoding  | br                              | Content-Encoding br is not supported
            X-ClickHouse-User | alice                           | (AUTHENTICATION_FAILED)
            X-ClickHouse-Key  | hunter2                         | (AUTHENTICATION_FAILED)
            Authorization     | Basic ZGVmYXVsdDpodW50ZXIy      | config has no users
            Authorization     | Basic !                         | not valid Base64
            Authorization     | Bearer hunter2                  | other than Basic is not supported
            """)
    void headersAreRefusedByName(String name, String value, String message) {
        Answer answer = Sql.send(sql.request().header(name, value).POST(BodyPublishers.ofString("SELECT 1")));

        assertThat(answer.text()).contains(message).doesNotContain("hunter2");
    }

    @Test
    void theDefaultUserMayNameItselfInOneForm() {
        Sql select = sql.with("query", "SELECT 1").with("compress", "0");
        String basic = "Basic " + Base64.getEncoder().encodeToString("default:".getBytes(UTF_8));

        assertThat(Sql.send(select.request().header("Authorization", basic)).text())
                .isEqualTo("1\n");
        assertThat(select.with("user", "default").with("password", "").run("")).isEqualTo("1");
        assertThat(Sql.send(select.with("user", "default").request().header("Authorization", basic))
                        .errorName())
                .isEqualTo("AUTHENTICATION_FAILED");
    }

    @Test
    void otherPathsAndMethodsAreRefused() {
        assertThat(Sql.send(HttpRequest.newBuilder(sql.url().resolve("/play"))).status())
                .isEqualTo(404);
        assertThat(Sql.send(sql.request().DELETE()).text()).contains("HTTP method DELETE is not supported");
    }

    @Test
    void aUrlMayBeLong() {
        assertThat(sql.with("query", "SELECT /* " + "x".repeat(200_000) + " */ 1")
                        .run(""))
                .isEqualTo("1");
    }

    private Sql withTable() {
        Sql database = sql.with("database", Fixture.newDatabase());
        database.run("CREATE TABLE t (n UInt32) ENGINE = MergeTree ORDER BY n");
        return database;
    }
}
