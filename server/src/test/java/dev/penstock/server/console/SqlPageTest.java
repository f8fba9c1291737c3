package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.spi.SqlQuoting;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class SqlPageTest extends AbstractConsoleTest {
    private static final String USE = "USE " + SqlQuoting.name(DATABASE) + ";\n";

    @BeforeEach
    void createTable() {
        inside.run("CREATE TABLE `<u>events` (id UInt64, `<i>kind` Nullable(String)) ENGINE = MergeTree ORDER BY id");
        open("#/sql");
    }

    @Test
    void aScriptIsCutAsInTheClientAndEachStatementHasItsResult() {
        runScript(USE + """
                INSERT INTO `<u>events` FORMAT JSONEachRow {"id":1,"<i>kind":"a;\\"}"};
                SELECT count() FROM `<u>events`; -- it's; a comment
                INSERT INTO `<u>events` FORMAT CSV
                2,it's;<i>
                3,"two

                lines"

                INSERT INTO `<u>events` FORMAT TSV
                4\t\\N
                ;
                /* a; /* nested; */ one; */ INSERT INTO `<u>events` VALUES (18446744073709551615, '<u>;');
                SELECT * FROM `<u>events` WHERE $$;'$$ != '' ORDER BY id;
                SELECT 7 AS n FORMAT JSONEachRow""");

        browser.expect(".result pre", "{\"n\":7}\n");
        assertThat(browser.texts(".result .line"))
                .map(line -> line.substring("Line ".length()))
                .containsExactly("1", "2", "3", "4", "10", "13", "14", "15");
        browser.expect(".result th", "count()\nUInt64", "id\nUInt64", "<i>kind\nNullable(String)");
        browser.expect(
                ".result td",
                "1",
                "1",
                "a;\"}",
                "2",
                "it's;<i>",
                "3",
                "two\n\nlines",
                "4",
                "NULL",
                "18446744073709551615",
                "<u>;");
        assertThat(browser.texts(".script .sql-keyword")).contains("USE", "VALUES");
        assertThat(browser.texts(".script .sql-comment"))
                .containsExactly("-- it's; a comment", "/* a; /* nested; */ one; */");
        browser.screenshot("sql-script");

        runScript("SELECT number FROM numbers(1e12)");
        browser.expectWithin(".summary", "Only the first 10,000 rows");
    }

    @Test
    void anErrorIsMarkedAtTheEditorsLine() {
        runScript("SELECT 1;\n\nSELECT 2,\n  'é', `<i>` + 1;\nSELECT 3");

        browser.expectWithin(".result .error", "<i>", "(line 4, column 8)", "UNKNOWN_IDENTIFIER");
        browser.expect(".failed-token", "`<i>`");
        browser.expect(".not-run", "1 later statement did not run.");
        browser.screenshot("sql-error");

        runScript("SELECT 1; SELECT nothing");
        browser.expectWithin(".result .error", "(line 1, column 18)");
        assertThat(String.join("", browser.texts(".chosen-text"))).isEqualTo("SELECT nothing");
    }

    @Test
    void onlyTheStatementUnderTheCursorRuns() {
        browser.write("INSERT INTO " + SqlQuoting.name(DATABASE) + ".`<u>events` (id) VALUES (1)");
        browser.pressWithControl(Keys.ENTER);
        browser.expectWithin(".summary", "1 row written");

        browser.click(".side-panel li button", DATABASE + ".<u>events");
        browser.expect(".result td", "1", "NULL");
        browser.press(Keys.BACK_SPACE, Keys.BACK_SPACE, Keys.BACK_SPACE, "0 ");
        browser.pressWithControl(Keys.ENTER);
        browser.expectWithin(".summary", "0 rows");

        browser.press(Keys.ENTER, Keys.ENTER);
        browser.pressWithControl(Keys.ENTER);
        browser.expectWithin(".notice", "Put the cursor in a statement");
        assertThat(inside.run("SELECT count() FROM `<u>events`")).isEqualTo("1");
    }

    @Test
    void tablesColumnsAndFunctionsAreCompleted() {
        runScript(USE);
        browser.expect("header .database", "in " + DATABASE);

        browser.write("SELECT  FROM ");
        complete("even", "<u>events");
        browser.press(" e", Keys.HOME, Keys.ARROW_RIGHT.toString().repeat("SELECT ".length()));
        complete("toStartOfFif", "toStartOfFifteenMinutes");
        browser.press("(toDateTime(0)), e.");
        browser.expect(".cm-completionLabel", "<i>kind", "id");
        browser.screenshot("sql-completion");
        complete("ki", "<i>kind");

        browser.expect(".cm-line", "SELECT toStartOfFifteenMinutes(toDateTime(0)), e.`<i>kind` FROM `<u>events` e");
        browser.activateByKeyboard("History");
        browser.expect(".side-panel code", USE.strip());
    }

    private void complete(String typed, String name) {
        browser.press(typed);
        browser.expect(".cm-tooltip li:first-child .cm-completionLabel", name);
        browser.press(Keys.TAB);
        browser.expect(".cm-tooltip");
    }

    @Test
    void textHistoryAndSessionSurviveAReloadButNoSecretOutlastsTheTab() {
        runScript(USE);
        browser.expectWithin(".summary", "Done");
        String secret = "SELECT 'kafka_sasl_password = hunter2', currentDatabase()";
        runScript(secret);
        browser.expectWithin(".result td", DATABASE);

        browser.reload();

        browser.expect(".cm-line", secret);
        browser.pressWithControl(Keys.ENTER);
        browser.expectWithin(".result td", DATABASE);
        assertThat(browser.evaluate("JSON.stringify(localStorage)")).asString().doesNotContain("hunter2");
        browser.click(".side-panel button", "History");
        browser.click(".side-panel li button", "USE");
        browser.expect(".cm-line", secret + ";", "\n", USE.strip());
    }

    @Test
    void aDownloadHoldsNoFormula() {
        runScript("SELECT '=1+1' AS `@name`, -5 AS n, ' -x' AS s, 'é,\"' AS q, NULL AS nothing, -1 / 0 AS f");
        browser.click("main button", "Download CSV");

        Browser.eventually()
                .untilAsserted(
                        () -> assertThat(console.downloads().resolve("result.csv"))
                                .usingCharset(StandardCharsets.UTF_8)
                                .hasContent(
                                        "\uFEFF\"'@name\",\"n\",\"s\",\"q\",\"nothing\",\"f\"\r\n\"'=1+1\",-5,\"' -x\",\"é,\"\"\",,\"'-inf\"\r\n"));
    }
}
