package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.FakeRegistry;
import dev.penstock.server.testing.Fixture;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Schema drift, the history of a pipeline, and the pages for rebuilds and queries. */
class OperationsTest extends AbstractConsoleTest {
    @Test
    void anUnknownKeyGetsAColumnWithItsPastUnderChartsOfTheServersHistory() throws IOException {
        createPipeline(newTopic("{\"n\":1}", "{\"n\":2,\"<u>key`\":\"<i>x\",\"price\":9.5}"), "");
        inside.run("SYSTEM SYNC KAFKA " + QUOTED_QUEUE);
        Browser.eventually()
                .until(() -> inside.run(
                                "SELECT sum(rows) FROM system.kafka_history WHERE database = currentDatabase() GROUP BY step_seconds")
                        .equals("2\n2\n2"));
        open("");
        browser.expect(
                ".drift td:nth-child(-n+4)",
                "<u>key`",
                "\"<i>x\"",
                "Nullable(String)",
                "1",
                "price",
                "9.5",
                "Nullable(Float64)",
                "1");
        assertThat(browser.requests()).anyMatch(url -> url.contains("param_step=5"));
        browser.screenshot("drift");

        browser.activateByKeyboard("Add column");
        browser.type("dialog [name=type]", "Text9", Keys.ENTER);
        browser.expectWithin("dialog .error", "Text9");
        browser.type("dialog [name=type]", "String");
        browser.screenshot("drift-dialog");
        browser.press(Keys.ENTER);

        browser.expectWithin(".notice", "<u>key` is added, and the past rows are");
        Browser.eventually()
                .until(() -> inside.run("SELECT * FROM `<u>target` ORDER BY n").equals("1\t\n2\t<i>x"));
        openAs("guest", "");
        browser.expect(".drift td:first-child", "price");
        browser.expect(".drift button");
    }

    /** The registry's outage keeps a rebuild, and the statement that waits for it, running at no cost. */
    @Test
    void aRebuildIsWatchedAndCancelledFromEitherPage() throws IOException {
        try (AvroTopic topic = new AvroTopic()) {
            topic.produce(AvroTopic.OLD_MESSAGE, AvroTopic.NEW_MESSAGE);
            inside.run("""
                    CREATE TABLE `<u>target` (id Int64) ENGINE = MergeTree ORDER BY id
                    PARALLEL WITH CREATE TABLE queue (id Int64) ENGINE = Kafka('%s', '%s', '%2$s', 'AvroConfluent')
                    SETTINGS format_avro_schema_registry_url = '%s'
                    PARALLEL WITH CREATE MATERIALIZED VIEW load TO `<u>target` AS SELECT id FROM queue
                    """.formatted(
                    Fixture.broker().address(), topic.name(), topic.registry().url()));
            inside.run("SYSTEM SYNC KAFKA queue");
            open("");
            act("Add column", "Add and rebuild", "city is added");
            Browser.eventually()
                    .until(() ->
                            inside.run("SELECT * FROM `<u>target` ORDER BY id").equals("1\t\\N\n2\t<i>"));
            topic.registry().handleWith(exchange -> FakeRegistry.reply(exchange, 503, "{}"));
            sql.run("SYSTEM DROP FORMAT SCHEMA CACHE");

            go("#/rebuilds");
            browser.choose("main select", DATABASE + ".<u>target");
            act("Rebuild", "Rebuild", "<u>target is being rebuilt");
            browser.expectWithin(".rebuild:has(.progress)", "<u>target", "waiting", "503");
            browser.screenshot("rebuilds");
            act("Cancel", "Stop it", "The work on <u>target is stopped");
            browser.expect(".rebuild .progress");

            act("Rebuild", "Rebuild", "<u>target is being rebuilt");
            sql.run("SYSTEM FLUSH LOGS");
            go("#/queries");
            browser.expectWithin(".running-queries", "SYSTEM REBUILD TABLE", "<u>target", "owner");
            browser.expectWithin(".logged-queries", "SYSTEM REBUILD TABLE", "QUERY_WAS_CANCELLED");
            browser.screenshot("queries");
            browser.activateByKeyboard("Cancel");
            browser.activateByKeyboard("Stop it");
            browser.expectWithin(".running-queries", "Nothing is running");
            assertThat(sql.run("SELECT count() FROM system.replays WHERE status IN ('Running', 'Waiting')"))
                    .isEqualTo("0");
            browser.click(".tabs button", "Most time");
            browser.expectWithin(".logged-queries", "Runs", "SYSTEM REBUILD TABLE");
            browser.click(".tabs button", "Failed");
            browser.expectWithin(".logged-queries", "Ended\t", "QUERY_WAS_CANCELLED");
            assertThat(inside.run("SELECT count() FROM `<u>target`")).isEqualTo("2");
        }
    }
}
