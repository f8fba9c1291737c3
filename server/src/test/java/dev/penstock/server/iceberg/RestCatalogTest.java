package dev.penstock.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Lake;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.s3.S3Url;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The catalog's answers as they are on the wire. The first replica gets the statements, and the catalog's requests too. */
@Tag("slow")
class RestCatalogTest {
    private static final String EXCHANGE = "grant_type=urn:ietf:params:oauth:grant-type:token-exchange";

    private final SecuredReplicas replicas = SecuredReplicas.get();

    /** Of a database, and of a user. */
    private final String name = Fixture.uniqueName();

    private final String tables = "namespaces/" + name + "/tables";

    @BeforeEach
    void create() {
        run(
                "CREATE DATABASE $name",
                "CREATE TABLE $name.t (a UInt8, b UInt8) ENGINE = MergeTree ORDER BY a SETTINGS iceberg = 1",
                "CREATE USER $name IDENTIFIED WITH sha256_hash BY '"
                        + Hashing.sha256().hashString("hush", UTF_8) + "'");
    }

    @AfterEach
    void drop() {
        run("DROP ROW POLICY IF EXISTS few ON $name.t", "DROP USER IF EXISTS $name", "DROP DATABASE $name");
    }

    private void run(String... statements) {
        Stream.of(statements).forEach(statement -> replicas.run(0, statement.replace("$name", name)));
    }

    private HttpRequest.Builder request(int replica, String path) {
        return HttpRequest.newBuilder(URI.create(replicas.url(replica) + "/iceberg/v1/" + path));
    }

    private Answer send(String method, String path) {
        return replicas.send(SecuredReplicas.as(name + ":hush", request(0, path))
                .method(method, HttpRequest.BodyPublishers.noBody()));
    }

    private JsonNode get(String path) {
        Answer answer = send("GET", path);
        assertThat(answer.status()).as(answer.text()).isEqualTo(200);
        return Repl.parse(answer.text());
    }

    private String error(String method, String path) {
        Answer answer = send(method, path);
        JsonNode error = Repl.parse(answer.text()).get("error");
        assertThat(error.get("code").asInt()).isEqualTo(answer.status());
        return answer.status() + " " + error.get("type").asText() + ": "
                + error.get("message").asText();
    }

    /** On a slow machine, a load can outlast a short lifetime, and is then to be tried again. */
    private JsonNode loadInTime(String table) {
        return Repl.parse(await().atMost(Duration.ofMinutes(1))
                .until(() -> send("GET", tables + "/" + table), Answer::succeeded)
                .text());
    }

    private List<String> listed() {
        return get(tables).findValuesAsText("name");
    }

    private Answer askForToken(String form) {
        return replicas.send(request(0, "oauth/tokens")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form)));
    }

    private String token(String form) {
        return Repl.parse(askForToken(form).text()).get("access_token").asText();
    }

    private String credentials(String password) {
        return "grant_type=client_credentials&client_id=" + name + "&client_secret=" + password;
    }

    private int statusWith(String token, int replica) {
        return replicas.send(request(replica, "config").header("Authorization", "Bearer " + token))
                .status();
    }

    @Test
    void onlyIcebergTablesAreListedUnderAnyName() {
        run(
                "GRANT SELECT ON $name.* TO $name",
                "CREATE TABLE $name.plain (a UInt8) ENGINE = MergeTree ORDER BY a",
                "CREATE VIEW $name.view AS SELECT 1",
                "CREATE MATERIALIZED VIEW $name.filled ENGINE = MergeTree ORDER BY a SETTINGS iceberg = 1 AS SELECT a FROM $name.t",
                "CREATE TABLE $name.`é /+%.` AS $name.t");

        assertThat(get("namespaces").get("namespaces")).hasToString("[[\"" + name + "\"]]");
        assertThat(get("namespaces?parent=" + name).get("namespaces")).isEmpty();
        assertThat(listed()).containsExactly("filled", "t", "é /+%.").allSatisfy(table -> {
            String path = tables + "/" + URLEncoder.encode(table, UTF_8);
            assertThat(send("HEAD", path).status()).isEqualTo(204);
            assertThat(get(path).at("/metadata/schemas/0/fields/0/name").asText())
                    .isEqualTo("a");
        });
        assertThat(Stream.of(tables + "/plain", tables + "/missing", "namespaces/" + name + "%1Ft/tables/files"))
                .allSatisfy(path -> assertThat(error("GET", path)).startsWith("404 NoSuchTableException"));
        assertThat(error("GET", "namespaces/missing/tables")).startsWith("404 NoSuchNamespaceException");
    }

    @Test
    void theFilesAreOnlyForWhoMayReadAllTheirColumnsAndRows() {
        assertThat(get("namespaces").get("namespaces")).isEmpty();
        assertThat(error("GET", tables + "/missing").replace("missing", "t")).isEqualTo(error("GET", tables + "/t"));

        run("GRANT SELECT(a) ON $name.t TO $name");
        assertThat(listed()).isEmpty();
        assertThat(error("GET", tables + "/t"))
                .startsWith("403 ForbiddenException")
                .contains("whole table");
        assertThat(send("HEAD", tables + "/t").status()).isEqualTo(403);

        run("GRANT SELECT ON $name.t TO $name");
        assertThat(listed()).containsExactly("t");
        assertThat(get(tables + "/t").has("metadata")).isTrue();

        run("CREATE ROW POLICY few ON $name.t USING a = 1 TO $name");
        assertThat(listed()).isEmpty();
        assertThat(error("GET", tables + "/t"))
                .startsWith("403 ForbiddenException")
                .contains("row policy");
    }

    @Test
    void writesAreRefused() {
        run("GRANT ALL ON $name.* TO $name");

        assertThat(List.of(
                        error("POST", tables),
                        error("POST", tables + "/t"),
                        error("DELETE", tables + "/t"),
                        error("POST", "tables/rename"),
                        error("POST", "transactions/commit")))
                .allSatisfy(error ->
                        assertThat(error).startsWith("403 ForbiddenException").contains("read-only"));
        assertThat(send("POST", tables + "/t/metrics").status()).isEqualTo(204);
    }

    @Test
    void aTokenHoldsOnEveryNodeAndOnlyForTheCatalogUntilThePasswordChanges() {
        String token = token(credentials("hush"));
        String renewed = token(EXCHANGE + "&subject_token=" + token);

        await().until(() -> statusWith(token, 1) == 200);
        assertThat(statusWith(renewed, 0)).isEqualTo(200);
        assertThat(replicas.send(new Sql(replicas.url(0))
                                .with("query", "SELECT 1")
                                .request()
                                .header("Authorization", "Bearer " + token))
                        .errorName())
                .isEqualTo("AUTHENTICATION_FAILED");

        run("ALTER USER $name IDENTIFIED WITH sha256_hash BY '"
                + Hashing.sha256().hashString("new", UTF_8) + "'");
        assertThat(statusWith(token, 0)).isEqualTo(401);
    }

    @Test
    void aBadRequestForATokenGetsTheErrorsOfOAuth() {
        assertThat(Stream.of(
                        credentials("wrong"),
                        EXCHANGE + "&subject_token=wrong",
                        "grant_type=password",
                        credentials("wrong%zz"),
                        credentials("wrong".repeat(5000))))
                .map(this::askForToken)
                .allSatisfy(answer -> assertThat(answer.text()).doesNotContain("wrong%", "wrongwrong"))
                .map(answer -> answer.status() + " "
                        + Repl.parse(answer.text()).get("error").asText())
                .containsExactly(
                        "401 invalid_client",
                        "401 invalid_client",
                        "400 unsupported_grant_type",
                        "400 invalid_request",
                        "400 invalid_request");
    }

    @Test
    void metadataIsUsedAgainUntilTheTableChanges() {
        run("GRANT SELECT ON $name.t TO $name", "INSERT INTO $name.t VALUES (1, 1)");
        JsonNode first = get(tables + "/t");
        assertThat(get(tables + "/t")).isEqualTo(first);

        run("INSERT INTO $name.t VALUES (2, 2)");
        assertThat(get(tables + "/t")
                        .at("/metadata/snapshots/0/summary/total-records")
                        .asText())
                .isEqualTo("2");
    }

    @Test
    void manifestsAreDeletedAfterTheirLifetimeAndNoKeyIsHandedOut() {
        String prefix = Lake.newPrefix();
        run(
                "GRANT SELECT ON $name.* TO $name",
                "ALTER TABLE $name.t MODIFY SETTING iceberg_snapshot_lifetime = 2",
                "CREATE TABLE $name.s3 (a UInt8) ENGINE = MergeTree ORDER BY a SETTINGS iceberg = 1,"
                        + " iceberg_snapshot_lifetime = 2, disk = " + S3Sandbox.disk(prefix));

        assertThat(loadInTime("s3").toString())
                .contains("s3://" + S3Sandbox.BUCKET + "/" + S3Url.parse(prefix).key())
                .doesNotContain(S3Sandbox.ACCESS_KEY, S3Sandbox.SECRET_KEY);
        Path local = Path.of(URI.create(loadInTime("t").at("/metadata/location").asText()));
        run("DROP TABLE $name.s3");

        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            assertThat(local).doesNotExist();
            assertThat(Lake.keys(prefix)).isEmpty();
        });
    }
}
