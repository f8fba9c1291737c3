package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class DeadLettersPageTest extends AbstractConsoleTest {
    private static final String MARKED = "{\"n\":300,\"text\":\"<u>wide</u>\"}";
    private static final String LEFT = "SELECT count() FROM system.dead_letter_queue";

    @Test
    void replayAllTakesOnlyWhatTheSearchHasFoundAfterACount() throws IOException {
        openLetters(MARKED, "{\"n\":400}", "<i>junk");
        browser.screenshot("dead-letters");

        browser.type(".search", "<u>wide");
        browser.expect(".letter pre", MARKED);
        browser.click("main button", "Replay all");
        browser.expect("dialog h2", "Replay 1 letter of " + QUEUE + "?");
        browser.screenshot("dead-letters-question");
        browser.click("dialog button", "Replay");
        browser.expectWithin(".notice.done", "1 letter passed, and the views wrote 1 row.");
        assertThat(landed()).isEqualTo("[300]");

        browser.type(".search", "x", Keys.BACK_SPACE);
        act("Replay all", "Replay", "1 failed again");
        assertThat(landed()).isEqualTo("[300,400]");
        browser.expect(".letter pre", "<i>junk");
    }

    @Test
    void eachButtonActsOnceAndTellsWhatHappened() throws IOException {
        openLetters("<i>junk", "{\"n\":900}", "{\"n\":600}", "{\"n\":500}", "{\"n\":400}", MARKED);
        inside.run("ALTER TABLE `<u>view` MODIFY QUERY SELECT n FROM " + QUOTED_QUEUE + " WHERE n < 900");

        browser.click(".letter button", "Replay");
        browser.expectWithin(".notice.done", "1 letter passed");
        browser.clickAgain();
        assertThat(browser.texts("body.busy")).isEmpty();
        assertThat(landed()).isEqualTo("[300]");

        inside.run("SYSTEM REPLAY DEAD LETTERS " + QUOTED_QUEUE + " WHERE kafka_offset IN (3, 4)");
        browser.click(".letter button", "Discard");
        browser.click("dialog button", "Discard");
        browser.expectWithin(".notice.warning", "Nothing was done");
        browser.click(".letter button", "Replay");
        browser.expectWithin(".letter:nth-child(3) .outcome.warning", "Nothing was done");

        browser.click(".letter button", "Discard");
        browser.click("dialog button", "Discard");
        browser.expectWithin(".notice.done", "is discarded");

        browser.click(".letter button", "Replay");
        browser.expectWithin(".notice.warning", "the views wrote no row");

        browser.click(".letter button", "Replay");
        browser.expectWithin(".notice.warning", "failed again");
        browser.screenshot("dead-letters-settled");
        assertThat(landed()).isEqualTo("[300,400,500]");
        assertThat(sql.run(LEFT)).isEqualTo("1");

        browser.click("main button", "Refresh");
        browser.expect(".letter pre", "<i>junk");
    }

    /** The numbers are too wide for the table when they arrive, and fit afterwards. */
    private void openLetters(String... messages) throws IOException {
        createPipeline(newTopic(messages), "kafka_handle_error_mode = 'dead_letter_queue'");
        inside.run("SYSTEM SYNC KAFKA " + QUOTED_QUEUE);
        inside.run("ALTER TABLE " + QUOTED_QUEUE + " MODIFY COLUMN n UInt16");
        open("");
        browser.click("main a", messages.length + " dead letters");
        List<String> newestFirst = new ArrayList<>(List.of(messages));
        Collections.reverse(newestFirst);
        browser.expect(".letter pre", newestFirst.toArray(String[]::new));
    }
}
