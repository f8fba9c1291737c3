package dev.penstock.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsoleFilesTest {
    @Test
    void aBrowserGetsTheConsoleUnderAPolicyThatAllowsOnlyThisServer() {
        Answer page = get("/", "text/html,application/xhtml+xml,*/*;q=0.8");

        assertThat(page.text()).contains("<title>Penstock</title>");
        assertThat(page.header("Content-Security-Policy"))
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe", "*", "http");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*/*", "text/plain", "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"})
    void aProgramGetsOk(String accept) {
        assertThat(get("/", accept).text()).isEqualTo("Ok.\n");
    }

    @Test
    void aQueryIsAnsweredWhateverItAccepts() {
        assertThat(get("/?query=SELECT+7", "text/html").text()).isEqualTo("7\n");
    }

    @Test
    void eachPageHasANonceOfItsOwn() {
        Answer page = get("/", "text/html");
        String nonce = page.text().replaceFirst("(?s).*nonce=\"(.*?)\".*", "$1");

        assertThat(page.header("Content-Security-Policy")).contains("'nonce-" + nonce + "'");
        assertThat(get("/", "text/html").text()).doesNotContain(nonce);
    }

    @Test
    void everyFileThatThePageNamesIsServed() {
        List<String> paths = Pattern.compile("console/[^\"]+")
                .matcher(get("/", "text/html").text())
                .results()
                .map(MatchResult::group)
                .toList();

        assertThat(paths).anyMatch(path -> path.contains("codemirror"));
        assertThat(paths).allMatch(path -> get("/" + path, "*/*").status() == 200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "missing.js",
                "ConsoleFiles.class",
                "../version.properties",
                "%2e%2e/version.properties",
                "lib/uplot/1.6.30/package.json",
                "lib/../../../x.js"
            })
    void nothingElseOnTheClassPathIsServed(String name) {
        assertThat(get("/console/" + name, "*/*").status()).isIn(400, 404);
    }

    private static Answer get(String path, String accept) {
        return Sql.send(HttpRequest.newBuilder(URI.create(Fixture.server().url() + path))
                .header("Accept", accept));
    }
}
