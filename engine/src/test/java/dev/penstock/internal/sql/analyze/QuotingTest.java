package dev.penstock.internal.sql.analyze;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.SqlQuoting;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a name, a literal or a parameter holds, it stays text. */
class QuotingTest {
    private static TestEngine engine;

    @BeforeAll
    static void open(@TempDir Path directory) {
        engine = new TestEngine(directory);
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "it's",
                "say \"hi\"",
                "back`quote",
                "back\\slash\\",
                "'); SELECT 1; --",
                "/* $$ */",
                "{0} {type} $1 %s",
                "{x:String}",
                "line\nbreak\ttab",
                "\u00011\u0002",
                "lambda x: x",
                "żółć €",
                "ALL",
                "infinity",
                "a.b"
            })
    void oddTextIsOnlyEverText(String text) {
        String name = SqlQuoting.backquoted(text);
        String literal = SqlQuoting.string(text);
        String hex = HexFormat.of().withUpperCase().formatHex(text.getBytes(UTF_8));

        engine.run(
                "SET param_name = " + literal + ", param_value = " + SqlQuoting.string(text.replace("\\", "\\\\")),
                "CREATE TABLE " + name + " (" + name + " String) ENGINE = MergeTree ORDER BY " + name,
                "INSERT INTO {name:Identifier} VALUES ({value:String})",
                "CREATE OR REPLACE VIEW v AS SELECT hex(max(" + name + ") OVER " + name + ") AS found FROM " + name
                        + " AS l JOIN " + name + " AS r USING " + name + " WHERE " + name + " = " + literal + " WINDOW "
                        + name + " AS (ORDER BY " + name + ")");

        assertThat(engine.run("SELECT found FROM v")).isEqualTo(hex);
        assertThat(engine.run("SELECT hex(concat(" + literal + ", {name:Identifier})) FROM " + name))
                .isEqualTo(hex + hex);
    }

    @Test
    void aParameterNeedsAValueOfItsType() {
        engine.run("SET param_list = [1, 2], param_nothing = '\\\\N', param_word = '1 OR 1'");

        assertThat(engine.run("SELECT {list:Array(UInt8)}, {nothing:Nullable(Date)}"))
                .isEqualTo("[1,2]\t\\N");
        assertThatThrownBy(() -> engine.run("SELECT {word:UInt8}"))
                .hasMessageContaining("word cannot be read as UInt8");
        assertThatThrownBy(() -> engine.run("SELECT {lisp:UInt8}")).hasMessageContaining("Maybe you meant list");
    }

    @Test
    void anErrorPointsAtItsPlaceAndNamesWhatIsNear() {
        assertThatThrownBy(() -> engine.run("SELECT 1\nFROM numbers(1) AS n WHERE n.numbr = 1"))
                .hasMessage("""
                Unknown identifier n.numbr. Maybe you meant n.number (line 2, column 28):
                FROM numbers(1) AS n WHERE n.numbr = 1
                                           ^""");
    }
}
