package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Wire;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The editor, when a statement is cancelled, its answer is lost, or the server restarts. */
class SqlFailuresTest extends AbstractConsoleTest {
    private static final String TABLE = SqlQuoting.name(DATABASE) + ".t";
    private static final String LONG_INSERT = "INSERT INTO " + TABLE + " SELECT sum(number % 7) FROM numbers(1e11)";

    @BeforeEach
    void createTable() {
        inside.run("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n");
    }

    @Test
    void aLongInsertCanBeCancelledAlsoAfterAReload() {
        open("#/sql");
        runScript(LONG_INSERT + "; DROP TABLE " + TABLE);
        awaitInserts("1");
        browser.click("main button", "Cancel");
        browser.expectWithin(".result .error", "QUERY_WAS_CANCELLED");
        browser.expect(".not-run", "1 later statement did not run.");

        browser.click("main button", "Run all");
        awaitInserts("1");
        browser.reload();
        browser.expectWithin(".lost", "It may have run", "still running", "The rest of its script did not run");
        browser.screenshot("sql-reloaded");
        browser.click(".lost button", "Cancel");
        awaitInserts("0");

        expectFromLog("cancelled by KILL QUERY");
        assertThat(inside.run("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void anInsertWhoseAnswerIsLostRunsOnceAndSaysSo() throws IOException {
        try (Wire wire = new Wire(console.url().getPort())) {
            openAt(URI.create("http://" + wire.address()), "owner", "#/sql");
            runScript("SELECT 1");
            browser.expect(".result td", "1");

            wire.cutAnswers();
            runScript("INSERT INTO " + TABLE + " VALUES (1)");
            Browser.eventually().until(() -> inside.run("SELECT count() FROM t").equals("1"));
            wire.mend();

            browser.expectWithin(".lost", "It may have run");
            expectFromLog("succeeded, and wrote 1 row");
            assertThat(inside.run("SELECT count() FROM t")).isEqualTo("1");
        }
    }

    @Test
    void aRestartIsNoticedOnlyByASessionThatHasState() throws IOException {
        open("#/sql");
        runScript("SELECT 1");
        browser.expect(".result td", "1");

        console.restartServer(() -> {});
        runScript("USE " + SqlQuoting.name(DATABASE) + "; SELECT count() FROM t");
        browser.expect(".result td", "0");

        console.restartServer(() -> {});
        runScript("SELECT currentDatabase()");
        browser.expectWithin(".result .error", "The session has ended", "Nothing was run");
        browser.click("main button", "Run all");
        browser.expect(".result td", "default");
    }

    private void awaitInserts(String count) {
        Browser.eventually()
                .until(() -> sql.run("SELECT count() FROM system.processes WHERE query LIKE 'INSERT%'")
                        .equals(count));
    }

    private void expectFromLog(String finding) {
        Browser.eventually().untilAsserted(() -> {
            sql.run("SYSTEM FLUSH LOGS");
            assertThat(browser.texts(".finding")).singleElement().asString().contains(finding);
        });
    }
}
