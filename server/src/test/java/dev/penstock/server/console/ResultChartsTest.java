package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class ResultChartsTest extends AbstractConsoleTest {
    private static final String LEGEND = ".result .u-label";

    @Test
    void aTimeACodeAndACountGiveALineForEachCodeUntilTheUserChoosesOtherwise() {
        open("#/sql");
        draw("""
                SELECT toDateTime('2026-03-01 10:00:00') + intDiv(number, 3) * 60 AS minute,
                    [200, 404, 500][number % 3 + 1] AS `<i>answer`,
                    toUInt32([900, 240, 60][number % 3 + 1] * (1 + sin(number / 17) / 3)) AS requests
                FROM numbers(180)""");
        browser.expect(LEGEND, "minute", "200", "404", "500");
        browser.screenshot("chart-lines");

        browser.click("[aria-label='Series by'] button", "<i>answer");
        browser.expect(LEGEND, "minute", "requests");
        browser.expectWithin(".remarks", "added up");

        browser.click(".chart-controls label span", "Axis");
        browser.press(Keys.ARROW_DOWN);
        browser.activateByKeyboard("Bars");
        browser.expect(".bars dt", "200", "404", "500");

        browser.click("main button", "Run all");
        browser.expect(".bars dt", "200", "404", "500");
    }

    @Test
    void noNameIsDroppedAndEveryBarHasItsLabel() {
        open("#/sql");
        draw(
                "SELECT ['Germany', '<u>France'][number % 2 + 1] AS country, ['web', 'app', '<i>'][number % 3 + 1] AS source, toInt8(number) * 10 - 10 AS profit FROM numbers(6)");
        browser.expect(".bars dt", "Germany", "<u>France");
        browser.expect(".result .key li", "web", "app", "<i>");
        browser.expect(".bar", "-10", "30", "10", "20", "0", "40");
        browser.screenshot("chart-grouped-bars");

        draw(
                "SELECT concat('/a/rather/long/path/to/page/', toString(number)) AS page, concat('host', toString(number)) AS host, intDiv(90000, number + 2) AS views FROM numbers(20)");
        browser.expect(
                ".bars dt",
                IntStream.range(0, 20)
                        .mapToObj(n -> "/a/rather/long/path/to/page/" + n + " · host" + n)
                        .toArray(String[]::new));
        browser.screenshot("chart-bars");

        draw(
                "SELECT toDate('2026-03-01') + intDiv(number, 4) AS day, toString(number % 2) AS a, ['x', 'y'][intDiv(number, 2) % 2 + 1] AS b, number AS n FROM numbers(12)");
        browser.expect(LEGEND, "day", "0 · x", "1 · x", "0 · y", "1 · y");
    }

    @Test
    void oneDatedRowGetsAnAxisOfDays() {
        open("#/sql");
        // The axis is drawn on a canvas, so its labels are caught on their way there.
        browser.evaluate(
                "(window.labels = new Set(), CanvasRenderingContext2D.prototype.fillText = (original => function (...all) { labels.add(all[0]); original.apply(this, all); })(CanvasRenderingContext2D.prototype.fillText), 0)");
        draw("SELECT toDate('2026-03-10') AS day, 42 AS orders");

        Browser.eventually()
                .untilAsserted(() -> assertThat(
                                browser.evaluate("[...labels].filter(label => label.includes('Mar')).sort().join()"))
                        .isEqualTo("10 Mar,11 Mar,9 Mar"));
        browser.screenshot("chart-one-row");
    }

    private void draw(String query) {
        runScript(query);
        browser.click(".result .tabs button", "Chart");
    }
}
