package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.openqa.selenium.Keys;

/** The console in a real browser, with markup and quotes in every name. Each test has an empty database. */
@Tag("slow")
abstract class AbstractConsoleTest {
    static final String DATABASE = "<i>d/%41#";
    static final String QUEUE = "<img src=x onerror=alert(1)>`'\\n";
    static final String QUOTED_QUEUE = SqlQuoting.name(QUEUE);

    private static final String ICON = "/console/icon.svg";

    SharedConsole console;
    Browser browser;

    /** As the owner. */
    Sql sql;

    /** The same, in the test's database. */
    Sql inside;

    /** The servers whose console the test has opened. */
    private final Set<String> origins = new HashSet<>();

    @BeforeEach
    void createDatabase() throws IOException {
        console = SharedConsole.get();
        browser = console.browser();
        origins.add(console.url() + "/");
        sql = new Sql(console.url()).with("user", "owner").with("password", SharedConsole.PASSWORD);
        inside = sql.with("database", DATABASE);
        sql.run("CREATE DATABASE " + SqlQuoting.name(DATABASE));
    }

    @AfterEach
    void nothingLeftTheOriginOrBecameMarkup() throws IOException {
        if (browser == null) {
            return;
        }
        try {
            List<String> markup = browser.texts("img:not(.brand img, .cm-widgetBuffer), i, u");
            browser.reset(console.url().resolve(ICON));
            List<String> errors = browser.errors();
            assertThat(browser.requests())
                    .filteredOn(url -> !url.matches("(data|blob|about):.*"))
                    .allMatch(url -> origins.stream().anyMatch(url::startsWith) && !url.endsWith("/x"));
            assertThat(errors).isEmpty();
            assertThat(markup).isEmpty();
        } finally {
            sql.run("DROP DATABASE IF EXISTS " + SqlQuoting.name(DATABASE));
            sql.run("TRUNCATE TABLE system.dead_letter_queue");
        }
    }

    /** Opens an address such as {@code #/sql} as the owner. */
    void open(String address) {
        openAs("owner", address);
    }

    /** The users are {@code owner} and the read-only {@code guest}. */
    void openAs(String user, String address) {
        openAt(console.url(), user, address);
    }

    /** Puts the credentials where the console keeps them, which is quicker than signing in. */
    void openAt(URI server, String user, String address) {
        browser.reset(server.resolve(ICON));
        browser.evaluate("sessionStorage.setItem('penstock-credentials', JSON.stringify({user: '%s', password: '%s'}))"
                .formatted(user, SharedConsole.PASSWORD));
        visit(server, address);
    }

    /** Opens an address without signing in. */
    void visit(URI server, String address) {
        origins.add(server + "/");
        browser.open(URI.create(server + "/" + address));
    }

    void signIn(String user, String password) {
        browser.type("dialog [name=user]", user);
        browser.type("dialog [name=password]", password, Keys.ENTER);
    }

    /** Follows a link within the open page. */
    void go(String address) {
        browser.evaluate("location.hash = '" + address + "'");
    }

    /** Returns the name of a new topic of one partition, which holds the messages. */
    static String newTopic(String... messages) throws IOException {
        String topic = Fixture.uniqueName();
        Broker broker = Fixture.broker();
        broker.createTopic(topic, 1);
        broker.produce(topic, 0, List.of(messages));
        return topic;
    }

    /** The settings are the Kafka table's, such as {@code kafka_num_consumers = 2}, and may be empty. */
    void createPipeline(String topic, String settings) {
        createPipeline(Fixture.broker().address(), topic, settings);
    }

    void createPipeline(String broker, String topic, String settings) {
        inside.run("CREATE TABLE `<u>target` (n UInt16) ENGINE = MergeTree ORDER BY n");
        inside.run("CREATE TABLE %s (n UInt8) ENGINE = Kafka('%s', '%s', '%3$s', 'JSONEachRow') %s"
                .formatted(QUOTED_QUEUE, broker, topic, settings.isEmpty() ? "" : "SETTINGS " + settings));
        inside.run("CREATE MATERIALIZED VIEW `<u>view` TO `<u>target` AS SELECT n FROM " + QUOTED_QUEUE);
    }

    /** The numbers that have reached the pipeline's target, such as {@code [1,2]}. */
    String landed() {
        return inside.run("SELECT arraySort(groupArray(n)) FROM `<u>target`");
    }

    /** Replaces the text of the open editor, and runs all of it. */
    void runScript(String script) {
        browser.write(script);
        browser.click("main button", "Run all");
    }

    /** Clicks a button, and the dialog's if a confirmation is given, and waits for the notice. */
    void act(String button, String confirmation, String notice) {
        browser.click("main button", button);
        if (confirmation != null) {
            browser.click("dialog button", confirmation);
        }
        browser.expectWithin(".notice", notice);
    }
}
