package dev.penstock.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.User;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console in a real browser, on a server that wants passwords, with markup and quotes in every name and message. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class ConsoleTest {
    private static final String DATABASE = "<i>d/%41#";
    private static final String QUEUE = "<img src=x onerror=alert(1)>`'\\n";
    private static final String PASSWORD = "pässword";

    private PenstockServer server;
    private Browser browser;
    private Sql sql;

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        Optional<Path> chromium = Browser.onPath("chromium", "chromium-browser", "google-chrome");
        Optional<Path> driver = Browser.onPath("chromedriver");
        if (chromium.isEmpty() || driver.isEmpty()) {
            System.err.println("ConsoleTest is skipped: it needs chromium and chromedriver on the PATH");
        }
        assumeTrue(chromium.isPresent() && driver.isPresent(), "It needs chromium and chromedriver on the PATH");
        PasswordHash hash = PasswordHash.parseSha256(
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(PASSWORD.getBytes(UTF_8))));
        server = PenstockServer.start(ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory)
                .withAccess(AccessConfig.LOCAL.withAccounts(List.of(
                        new Account(new User("owner", false), hash), new Account(new User("guest", true), hash)))));
        sql = new Sql(server.url()).with("user", "owner").with("password", PASSWORD);
        browser = new Browser(chromium.get(), driver.get());
    }

    @AfterAll
    void stop() {
        try (PenstockServer running = server;
                Browser open = browser) {}
    }

    @AfterEach
    void nothingLeftTheOriginOrBecameMarkup() throws IOException {
        try {
            assertThat(browser.requests())
                    .filteredOn(url -> !url.startsWith("data:"))
                    .isNotEmpty()
                    .allMatch(url -> url.startsWith(server.url() + "/") && !url.endsWith("/x"));
            assertThat(browser.errors()).isEmpty();
            assertThat(browser.texts("img:not(.brand img), i, u")).isEmpty();
        } finally {
            browser.evaluate("sessionStorage.clear()");
            sql.run("DROP DATABASE IF EXISTS " + SqlQuoting.name(DATABASE));
        }
    }

    @Test
    void aPipelineIsDrawnAndSteered() throws IOException {
        String topic = Fixture.uniqueName();
        String bad = "{\"n\":300,\"text\":\"<u>wide</u>\"}";
        Broker broker = Fixture.broker();
        broker.createTopic(topic, 1);
        broker.produce(topic, 0, List.of("{\"n\":1}", bad, "{\"n\":2}"));
        Sql inside = createPipeline(broker.address(), topic);
        signIn("owner", PASSWORD);

        browser.expect(".box strong", topic, QUEUE, "<u>view", "<u>target");
        browser.expect("h1", DATABASE + "." + QUEUE);
        browser.expect(".partitions .state", "blocked");
        browser.expectWithin(".partitions .error", "offset 1", "UInt8 cannot hold '300'");
        browser.expect(".pair > :last-child .figure strong", "2");
        assertThat(browser.texts(".chart canvas")).hasSize(2);

        act("Skip bad messages", "Skip", "among the dead letters");
        inside.run("SYSTEM SYNC KAFKA " + SqlQuoting.name(QUEUE));
        assertThat(landed(inside)).isEqualTo("[1,2]");

        act("Stop", null, "is stopped");
        browser.expect(".state", "stopped", "stopped");
        assertThat(sql.run("SELECT state FROM system.kafka_consumers_info")).isEqualTo("stopped");
        inside.run("ALTER TABLE " + SqlQuoting.name(QUEUE)
                + " MODIFY SETTING kafka_handle_error_mode = 'dead_letter_queue'");
        broker.produce(topic, 0, List.of("{\"n\":3}", "{\"n\":400}", "<i>junk"));
        act("Start", null, "is started");
        inside.run("SYSTEM SYNC KAFKA " + SqlQuoting.name(QUEUE));
        assertThat(landed(inside)).isEqualTo("[1,2,3]");

        browser.click("main a", "3 dead letters");
        browser.expect(".letter pre", "<i>junk", "{\"n\":400}", bad);
        inside.run("ALTER TABLE " + SqlQuoting.name(QUEUE) + " MODIFY COLUMN n UInt16");
        browser.type(".search", "<u>wide", Keys.ENTER);
        browser.expect(".letter pre", bad);
        browser.click(".letter button", "Replay");
        browser.expectWithin(".notice", "1 letter passed.");
        assertThat(landed(inside)).isEqualTo("[1,2,3,300]");

        browser.type(".search", Keys.ENTER);
        act("Replay all", "Replay", "1 letter passed. 1 did not");
        assertThat(landed(inside)).isEqualTo("[1,2,3,300,400]");
        browser.expect(".letter pre", "<i>junk");
        act("Discard", "Discard", "discarded");
        browser.expect(".empty h3", "No dead letters");
        assertThat(sql.run("SELECT count() FROM system.dead_letter_queue")).isEqualTo("0");
    }

    @Test
    void theEditorRunsScriptsDrawsResultsAndCancels() {
        signIn("owner", PASSWORD);
        browser.click("main button", "Open them in the editor");
        browser.expectWithin(".script pre", "CREATE MATERIALIZED VIEW load");

        run("""
                CREATE DATABASE `%1$s`; USE `%1$s`; -- it's; a comment
                CREATE TABLE t (s String, n Nullable(UInt64)) ENGINE = Memory;
                INSERT INTO t FORMAT CSV
                <i>a;b,18446744073709551615

                INSERT INTO t VALUES ('<u>;', NULL); SELECT s AS `<u>s`, n FROM t ORDER BY s;""".formatted(DATABASE));
        browser.expect(".result th", "<u>s\nString", "n\nNullable(UInt64)");
        browser.expect(".result td", "<i>a;b", "18446744073709551615", "<u>;", "NULL");

        run("SELECT s, length(s) AS `<i>size` FROM t");
        browser.expect(".result td:last-child", "6", "4");
        browser.click(".tabs button", "Chart");
        browser.expect(".result .u-label", "s", "<i>size");
        assertThat(browser.texts(".result canvas")).hasSize(1);
        browser.click(".tabs button", "Table");

        run("SELECT 1; SELECT `<i>` FROM t");
        browser.expectWithin(".result .error", "Statement 2 of 2", "<i>", "UNKNOWN_IDENTIFIER");

        run("SELECT number FROM numbers(1e12)");
        browser.expectWithin(".summary", "The first 10,000 rows");

        run("INSERT INTO t SELECT '', sum(number % 7) FROM numbers(1e14); DROP TABLE t");
        String slow = "SELECT count() FROM system.processes WHERE query LIKE 'INSERT INTO t%'";
        Browser.eventually().until(() -> sql.run(slow).equals("1"));
        browser.click("main button", "Cancel");
        browser.expectWithin(".result .error", "Statement 1 of 2", "QUERY_WAS_CANCELLED");
        Browser.eventually().until(() -> sql.run(slow).equals("0"));

        run("SELECT count() FROM t FORMAT JSONEachRow");
        browser.expect(".result pre", "{\"count()\":2}\n");
    }

    @Test
    void aWrongPasswordIsAskedForAgainAndAReaderChangesNothing() {
        sql.run("CREATE DATABASE " + SqlQuoting.name(DATABASE));
        sql.with("database", DATABASE)
                .run("CREATE TABLE q (n UInt8) ENGINE = Kafka('%s', 't', 'g', 'CSV')"
                        .formatted(Fixture.broker().address()));
        signIn("guest", "wrong");
        browser.expectWithin("dialog .error", "refused");
        enter("guest", PASSWORD);

        browser.expectWithin("main", "Nothing is read until a materialized view");
        act("Stop", null, "READONLY");
        assertThat(sql.run("SELECT is_stopped FROM system.kafka_tables")).isEqualTo("0");
        assertThat(browser.evaluate("localStorage.length + document.cookie")).isEqualTo("0");

        browser.click("nav button", "Sign out");
        browser.expectWithin("dialog", "needs a password");
    }

    private Sql createPipeline(String broker, String topic) {
        sql.run("CREATE DATABASE " + SqlQuoting.name(DATABASE));
        Sql inside = sql.with("database", DATABASE);
        inside.run("CREATE TABLE `<u>target` (n UInt16) ENGINE = MergeTree ORDER BY n");
        inside.run("CREATE TABLE %s (n UInt8) ENGINE = Kafka('%s', '%s', '%3$s', 'JSONEachRow')"
                .formatted(SqlQuoting.name(QUEUE), broker, topic));
        inside.run("CREATE MATERIALIZED VIEW `<u>view` TO `<u>target` AS SELECT n FROM " + SqlQuoting.name(QUEUE));
        return inside;
    }

    private static String landed(Sql inside) {
        return inside.run("SELECT arraySort(groupArray(n)) FROM `<u>target`");
    }

    private void signIn(String user, String password) {
        browser.open(server.url());
        enter(user, password);
    }

    private void enter(String user, String password) {
        browser.type("dialog [name=user]", user);
        browser.type("dialog [name=password]", password, Keys.ENTER);
    }

    private void act(String button, String confirmation, String notice) {
        browser.click("main button", button);
        if (confirmation != null) {
            browser.click("dialog button", confirmation);
        }
        browser.expectWithin(".notice", notice);
    }

    private void run(String script) {
        browser.paste("textarea", script);
        browser.click("main button", "Run");
    }
}
