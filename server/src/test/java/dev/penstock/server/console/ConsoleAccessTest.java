package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.SecuredReplicas;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Signing in, and what each kind of user is offered. */
class ConsoleAccessTest extends AbstractConsoleTest {
    private static final String SHOWN_BUTTONS = "main button:not([hidden], .box)";

    @Test
    void aReadOnlyVisitorIsOfferedNoChangeAndCanSignIn() throws IOException {
        createPipeline(newTopic("<i>junk"), "kafka_handle_error_mode = 'dead_letter_queue'");
        inside.run("SYSTEM SYNC KAFKA " + QUOTED_QUEUE);
        visit(console.url(), "");

        browser.expect("h1", DATABASE + "." + QUEUE);
        browser.click("main a", "1 dead letter");
        browser.expect(".letter pre", "<i>junk");
        assertThat(browser.texts(SHOWN_BUTTONS)).containsExactly("Refresh");
        browser.click(".letter a", DATABASE);
        browser.expectWithin("main", "Partitions");
        assertThat(browser.texts(SHOWN_BUTTONS)).doesNotContain("Start", "Stop");

        browser.activateByKeyboard("Sign in");
        signIn("owner", SharedConsole.PASSWORD.strip());
        browser.expectWithin("dialog .error", "refused");
        browser.screenshot("sign-in");
        signIn("owner", SharedConsole.PASSWORD);
        act("Stop", null, "is stopped");
        assertThat(browser.evaluate("JSON.stringify(localStorage) + document.cookie"))
                .asString()
                .doesNotContain("word");

        browser.click("nav button", "Sign out");
        browser.expectWithin("nav footer", "default", "Sign in");
    }

    @Test
    void aUserWithFewGrantsGetsWhatThoseAllow() throws IOException {
        createPipeline(newTopic(), "");
        sql.run("CREATE USER OR REPLACE `<u>ann` IDENTIFIED BY " + SqlQuoting.string(SharedConsole.PASSWORD));
        inside.run("GRANT SYSTEM STREAMING ENGINES, SHOW TABLES ON " + SqlQuoting.name(DATABASE) + ".* TO `<u>ann`");
        openAs("<u>ann", "");

        browser.expectWithin("main", "you need SELECT on system.kafka_consumers_info");
        browser.expect(".banner");
        act("Stop", null, "is stopped");
        sql.run("DROP USER `<u>ann`");
    }

    @Test
    void inAClusterOverHttpsItAsksForAPasswordAndSteersItsOwnNode() throws IOException {
        SecuredReplicas replicas = SecuredReplicas.get();
        String database = Fixture.uniqueName();
        String topic = newTopic("{\"n\":1}", "<i>junk");
        Stream.of(
                        "CREATE DATABASE %1$s ON CLUSTER my_cluster",
                        "CREATE TABLE %1$s.target ON CLUSTER my_cluster (n UInt8) ENGINE = ReplicatedMergeTree ORDER BY n",
                        "CREATE TABLE %1$s.queue ON CLUSTER my_cluster (n UInt8) ENGINE = Kafka('%2$s', '%3$s', '%3$s', 'JSONEachRow') SETTINGS kafka_handle_error_mode = 'dead_letter_queue'",
                        "CREATE MATERIALIZED VIEW %1$s.view ON CLUSTER my_cluster TO %1$s.target AS SELECT n FROM %1$s.queue")
                .forEach(statement -> replicas.run(
                        0, statement.formatted(database, Fixture.broker().address(), topic)));
        try {
            replicas.run(1, "SYSTEM SYNC KAFKA " + database + ".queue");
            visit(replicas.url(1), "#/pipelines/" + database + "/queue");
            browser.expectWithin("dialog", "needs a password");
            browser.press(Keys.ESCAPE);
            signIn("admin", "Password");

            act("Stop", null, "is stopped on this node");
            String stopped = "SELECT is_stopped FROM system.kafka_tables WHERE database = '" + database + "'";
            assertThat(List.of(replicas.run(0, stopped), replicas.run(1, stopped)))
                    .containsExactly("0", "1");

            visit(replicas.url(0), "#/letters/" + database + "/queue");
            signIn("admin", "Password");
            browser.expect(".letter pre", "<i>junk");
            act("Discard", "Discard", "is discarded");
            browser.click(".letter a", database);
            browser.click(".box.target", "");
            browser.expect(".result td", "1");
        } finally {
            replicas.run(0, "DROP DATABASE " + database + " ON CLUSTER my_cluster");
        }
    }
}
