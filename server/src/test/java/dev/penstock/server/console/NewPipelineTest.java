package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class NewPipelineTest extends AbstractConsoleTest {
    private static final String PASSWORD = "hush@'/%";

    private void set(String selector, String text) {
        Browser.eventually().until(() -> !browser.texts(selector).isEmpty());
        browser.paste(selector, text);
    }

    private void pick(String topic) {
        set("[name=search]", topic);
        browser.activateByKeyboard(topic);
    }

    private void create() {
        browser.choose("[name=database]", DATABASE);
        browser.activateByKeyboard("Create the pipeline");
    }

    private String tables() {
        return inside.run("SELECT count() FROM system.tables WHERE database = currentDatabase()");
    }

    @Test
    void aTopicOfJsonBecomesATableByKeyboard() throws IOException {
        String topic = newTopic(
                "{\"at\":\"2026-03-01 10:00:00\",\"city\":\"<i>Oslo\",\"items\":2,\"<u>note`\":\"gift\",\"price\":19.5}",
                "{\"at\":\"2026-04-02 11:30:00\",\"city\":\"Lisbon\",\"items\":300,\"price\":4}",
                "<img src=x onerror=alert(1)>",
                "{\"at\":\"2026-04-03 09:15:00\",\"city\":\"Bergen\",\"items\":1,\"price\":120.25}");
        open("");
        browser.expectWithin(".welcome", "DESCRIBE kafka(");
        browser.screenshot("welcome");
        browser.activateByKeyboard("Create a pipeline");
        set("[name=brokers]", Fixture.broker().address());
        browser.activateByKeyboard("Connect");
        pick(topic);
        browser.expectWithin(".sample", "Detected: JSONEachRow", "<img src=x onerror=alert(1)>", "offset 3");
        browser.screenshot("new-topic");
        browser.activateByKeyboard("Next");
        browser.expect(".preview .state", "3 good rows", "1 bad message");

        set("[aria-label='Type of items']", "UInt9");
        browser.expectWithin(".preview .error", "UInt9");
        browser.expect("footer [aria-disabled]", "Next: review");
        set("[aria-label='Type of items']", "UInt8");
        set("[aria-label='Name of city']", "items");
        browser.expectWithin(".preview .error", "Two columns are named items");
        set("[aria-label='Name of items']", "city");
        for (String column : List.of("at", "items")) {
            browser.evaluate("document.querySelector('[aria-label=\"Sort by " + column + "\"]').focus()");
            browser.press(Keys.ENTER);
        }
        browser.choose("[name=partitioning]", "Month of at");
        browser.expect(".preview .state", "2 good rows", "2 bad messages", "2 partitions");
        browser.expect(
                ".preview td:nth-child(-n+3)",
                "202603",
                "2026-03-01 10:00:00",
                "<i>Oslo",
                "202604",
                "2026-04-03 09:15:00",
                "Bergen");
        browser.expectWithin(".preview .error", "UInt8 cannot hold '300'");
        browser.screenshot("new-columns");
        browser.activateByKeyboard("Next");

        inside.run("CREATE TABLE `<u>orders_load` (n UInt8) ENGINE = Null");
        set("[name=name]", "<u>orders");
        create();
        browser.expectWithin(".ending .error", "already exists");
        assertThat(tables()).isEqualTo("1");
        inside.run("DROP TABLE `<u>orders_load`");
        browser.expectWithin(".wizard pre", "PARTITION BY toYYYYMM(`at`)", "ORDER BY (`items`)");
        browser.screenshot("new-review");
        create();

        browser.expect(".arrival strong", "2");
        browser.expectWithin(".arrival", "<i>Oslo", "2 dead letters");
        browser.screenshot("new-rows");
        assertThat(inside.run("SELECT items, city, `<u>note\\``, _partition_id FROM `<u>orders` ORDER BY at"))
                .isEqualTo("<i>Oslo\t2\tgift\t202603\nBergen\t1\t\\N\t202604");
        browser.activateByKeyboard("Open the pipeline");
        browser.expect(".box strong", topic, "<u>orders_queue", "<u>orders_load", "<u>orders");
    }

    @Test
    void registryAvroBecomesATableThoughThePageClosesAndNoPasswordIsKept() throws IOException {
        try (AvroTopic topic = new AvroTopic()) {
            topic.requireLogin("ann", PASSWORD);
            topic.produce(AvroTopic.OLD_MESSAGE, AvroTopic.NEW_MESSAGE);
            open("#/new");
            set("[name=brokers]", Fixture.broker().address());
            browser.choose("[name=protocol]", "User and password, without TLS");
            set("[name=user]", "ann");
            set("[name=password]", PASSWORD);
            browser.click("summary", "Schema registry");
            set("[name=registry]", topic.registry().url());
            set("[name=registryUser]", "ann");
            set("[name=registryPassword]", PASSWORD);
            browser.screenshot("new-connect");
            browser.click("main button", "Connect");
            browser.expectWithin("form .error", "Kafka at");
            browser.choose("[name=protocol]", "None");
            browser.click("main button", "Connect");
            pick(topic.name());
            browser.expectWithin(".sample", "Detected: AvroConfluent", "id: 2", "city: <i>");
            browser.click("main button", "Next");
            browser.expect(".preview td", "1", "", "2", "<i>");
            browser.activateByKeyboard("Next");
            browser.expectWithin(".wizard pre", "http://[HIDDEN]@", "ORDER BY (`id`)");
            assertThat(
                            browser.evaluate(
                                    "[location.href, JSON.stringify([localStorage, sessionStorage]), document.body.outerHTML].join()"))
                    .asString()
                    .doesNotContain("hush");

            create();
            Browser.eventually().until(() -> !tables().equals("0"));
            browser.reload();

            assertThat(tables()).isEqualTo("3");
            inside.run("SYSTEM SYNC KAFKA " + topic.name() + "_queue");
            assertThat(inside.run("SELECT * FROM " + topic.name() + " ORDER BY id"))
                    .isEqualTo("1\t\n2\t<i>");
            assertThat(browser.requests()).isNotEmpty().noneMatch(url -> url.contains("hush"));
            sql.run("SYSTEM FLUSH LOGS");
            assertThat(sql.run("SELECT * FROM system.query_log WHERE query ILIKE '%kafka%'"))
                    .contains("kafka_sasl_password", "PARALLEL WITH")
                    .doesNotContain("hush");
        }
    }
}
