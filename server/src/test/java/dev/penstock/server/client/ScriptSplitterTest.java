package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptSplitterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 'a;b', \"c;d\", `e;f`",
                "SELECT 'it''s;', 'it\\'s;', '\\\\'",
                "SELECT 1 -- isn't; over\n + 2",
                "SELECT 1 # nor; here\n // or; here\n",
                "SELECT /* a; /* nested; */ isn't; */ 1",
                "SELECT $$a;'b$$, $tag$ $$; $tag$, a$b$",
                "SELECT '--', '/*', 'é'",
                "SELECT 1 FORMAT CSV",
                "INSERT INTO t VALUES ('a;'),\n\n('b')",
                "INSERT INTO t FORMAT Values ('a;'),\n\n('b')",
                "INSERT INTO t SELECT format x FROM u",
                "INSERT INTO format (format String) VALUES (1)",
                "INSERT INTO db.format SELECT 1",
                "insert into t format JSONEachRow {\"a\": \"it's;\\\"\"}\n{\n\n\"a\": [1]}",
            })
    void onlyARealSemicolonEndsAStatement(String statement) throws IOException {
        assertThat(texts(statement + "; SELECT 2")).containsExactly(statement, "SELECT 2");
        assertThat(split(statement).get(0).awaitsData()).isFalse();
    }

    @Test
    void commentsAndEmptyStatementsAreNotSent() throws IOException {
        String script = "\uFEFF-- first\r\n;;/* a\r\nb */ SELECT 1;\r\n\r\nSELECT\r\n2; -- last";

        assertThat(split(script))
                .extracting(ScriptStatement::bytes, ScriptStatement::line)
                .containsExactly(tuple("SELECT 1", 3), tuple("SELECT\r\n2", 5));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 'open; SELECT 2;", "/* open; SELECT 2;", "SELECT $$open; SELECT 2;"})
    void whatNeverClosesIsLeftForTheServerToRefuse(String script) throws IOException {
        assertThat(split(script)).containsExactly(new ScriptStatement(script, 1, false, false));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void inlineRowsEndAtAnEmptyLineOrALoneSemicolon(String newline) throws IOException {
        String script = """
                INSERT INTO t FORMAT TSV
                it's\ta;
                ;b\t-- "c

                INSERT INTO t (a, b) SETTINGS x = 1 FORMAT CSV
                5" disk,d
                ;
                SELECT 1""";

        assertThat(texts(script.replace("\n", newline)))
                .containsExactly(
                        "INSERT INTO t FORMAT TSV\nit's\ta;\n;b\t-- \"c\n",
                        "INSERT INTO t (a, b) SETTINGS x = 1 FORMAT CSV\n5\" disk,d\n",
                        "SELECT 1");
    }

    @Test
    void aQuotedCsvFieldMayHoldEmptyLines() throws IOException {
        String insert = "INSERT INTO t FORMAT CSV\n1,\"a\"\"\n\n;\nb\\\"\n";

        assertThat(texts(insert + "\nSELECT 1")).containsExactly(insert, "SELECT 1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t FORMAT CSV",
                "INSERT INTO t FORMAT CSV ;",
                "INSERT INTO t FORMAT JSONEachRow\n",
                "INSERT INTO t FORMAT Values",
                "INSERT INTO t (a) VALUES;"
            })
    void anInsertWithoutRowsAwaitsThem(String script) throws IOException {
        assertThat(split(script)).extracting(ScriptStatement::awaitsData).containsExactly(true);
    }

    @Test
    void aStatementIsReturnedBeforeMoreOfTheScriptIsRead() throws IOException {
        InputStream closed = InputStream.nullInputStream();
        closed.close();
        InputStream script = new SequenceInputStream(new ByteArrayInputStream("SELECT 1;".getBytes(UTF_8)), closed);

        assertThat(new ScriptSplitter(script).next()).isEqualTo(new ScriptStatement("SELECT 1", 1, true, false));
    }

    @Test
    void aScriptMayBeLongerThanTheWindow() throws IOException {
        assertThat(texts("/* ; */ SELECT 'a;b';\n".repeat(20_000)))
                .hasSize(20_000)
                .containsOnly("SELECT 'a;b'");
    }

    private static List<String> texts(String script) throws IOException {
        return split(script).stream()
                .map(statement -> new String(statement.bytes().getBytes(ISO_8859_1), UTF_8))
                .toList();
    }

    private static List<ScriptStatement> split(String script) throws IOException {
        ScriptSplitter splitter = new ScriptSplitter(new ByteArrayInputStream(script.getBytes(UTF_8)));
        List<ScriptStatement> statements = new ArrayList<>();
        for (ScriptStatement next = splitter.next(); next != null; next = splitter.next()) {
            statements.add(next);
        }
        return statements;
    }
}
