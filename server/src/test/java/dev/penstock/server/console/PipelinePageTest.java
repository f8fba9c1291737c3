package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelinePageTest extends AbstractConsoleTest {
    private static final String STOPPED = "SELECT is_stopped FROM system.kafka_tables";
    private static final String SKIPPED = "SELECT groupArray(kafka_offset) FROM system.dead_letter_queue";

    @Test
    void aPipelineIsDrawnAndSteered() throws IOException {
        String topic = newTopic("{\"n\":1}", "{\"n\":\"<u>wide\"}", "<i>junk", "<i>more", "{\"n\":2}");
        createPipeline(topic, "");
        open("");

        browser.expect(".box strong", topic, QUEUE, "<u>view", "<u>target");
        browser.expect("h1", DATABASE + "." + QUEUE);
        browser.expect(".partitions .state", "blocked");
        browser.expectWithin(".partitions .error", "offset 1", "<u>wide");
        assertThat(browser.texts(".chart canvas")).hasSize(2);
        browser.screenshot("pipeline-blocked");

        act("Skip bad messages", "Skip", "Offset 1 of " + topic + ", partition 0, is skipped");

        browser.expectWithin(".partitions .error", "offset 2");
        skipAfterAnotherClient("blocked 3");
        browser.expectWithin(".notice.warning", "another message now blocks");
        assertThat(sql.run(SKIPPED)).doesNotContain("3");

        skipAfterAnotherClient("running 5");
        browser.expectWithin(".notice.warning", "nothing blocks the table any more");
        assertThat(landed()).isEqualTo("[1,2]");

        act("Stop", null, "is stopped");
        browser.expect("h1 + .state, .partitions .state", "stopped", "stopped");
        browser.clickAgain();
        assertThat(browser.texts("body.busy")).isEmpty();
        assertThat(sql.run(STOPPED)).isEqualTo("1");

        browser.activateByKeyboard("Start");
        browser.expectWithin(".notice", "is started");
        assertThat(sql.run(STOPPED)).isEqualTo("0");
    }

    private void skipAfterAnotherClient(String stateAndOffset) {
        browser.click("main button", "Skip bad messages");
        inside.run("SYSTEM SKIP KAFKA " + QUOTED_QUEUE);
        Browser.eventually()
                .until(() -> sql.run("SELECT concat(state, ' ', offset) FROM system.kafka_consumers_info")
                        .equals(stateAndOffset));
        browser.click("dialog button", "Skip");
    }

    @Test
    void aLinkToAPipelineThatDoesNotExistShowsNoOther() {
        createIdleQueue("other");
        open("#/pipelines/default/%3Ci%3Emissing");

        browser.expect("h1", "Not found");
        browser.expectWithin("main", "default.<i>missing");
        assertThat(browser.texts("main button")).isEmpty();
        browser.screenshot("not-found");

        browser.click("main a", "Go to the pipelines");
        browser.expect("h1", DATABASE + ".other");
        go("#/letters/default/missing");
        browser.expect("h1", "Not found");
    }

    @Test
    void longNamesAndReasonsAreReadableThroughAnOutage() throws IOException {
        String name = "a_very_long_name_".repeat(6);
        createIdleQueue(name);
        open("");
        browser.expect("h1", DATABASE + "." + name);

        console.restartServer(() -> {
            browser.expectWithin(".banner", "The server does not answer");
            assertThat(cutOffTexts()).isEmpty();
            browser.screenshot("outage");
            browser.onPhone(() -> {
                browser.click("nav button", "Menu");
                assertThat(cutOffTexts()).isEmpty();
                browser.evaluate("scrollTo(0, document.body.scrollHeight)");
                assertThat(browser.evaluate(
                                "scrollY > 0 && document.querySelector('.banner').getBoundingClientRect().top >= 0"))
                        .isEqualTo(true);
            });
            browser.click("nav a", "Dead letters");
            browser.expect("#page .error", "The server does not answer.");
        });

        browser.expect(".empty h3", "No dead letters");
        browser.expect(".banner");
    }

    @Test
    void anOutageOfTheBrokerIsShownUntilItEnds(@TempDir Path directory) throws IOException {
        int port;
        try (KafkaSandbox kafka = KafkaSandbox.start(directory, 0);
                Broker broker = new Broker(kafka.address())) {
            port = kafka.port();
            broker.createTopic("events", 1);
            broker.produce("events", 0, List.of("{\"n\":1}"));
            createPipeline(kafka.address(), "events", "");
            inside.run("SYSTEM SYNC KAFKA " + QUOTED_QUEUE);
        }
        open("");

        browser.expect("h1 + .state", "retrying");
        browser.expectWithin(".partitions .error", "127.0.0.1:" + port);
        browser.expect(".banner");
        browser.onPhone(() -> assertThat(cutOffTexts()).isEmpty());
        browser.screenshot("pipeline-retrying");

        try (KafkaSandbox kafka = KafkaSandbox.start(directory, port);
                Broker broker = new Broker(kafka.address())) {
            broker.produce("events", 0, List.of("{\"n\":2}"));
            browser.expectWithin(".box.target", "2 rows");
            browser.expect("h1 + .state", "running");
            inside.run("DROP TABLE " + QUOTED_QUEUE);
        }
    }

    private void createIdleQueue(String name) {
        inside.run("CREATE TABLE %s (n UInt8) ENGINE = Kafka('%s', '%1$s', 'g', 'CSV')"
                .formatted(name, Fixture.broker().address()));
    }

    /** The names and reasons that overflow their own box, or the window. */
    private List<?> cutOffTexts() {
        return (List<?>) browser.evaluate("""
                [...document.querySelectorAll('h1, .box strong, .label, .error, .banner, td')]
                    .filter(each => each.scrollWidth > each.clientWidth || each.getBoundingClientRect().right > innerWidth)
                    .map(each => each.innerText)""");
    }
}
