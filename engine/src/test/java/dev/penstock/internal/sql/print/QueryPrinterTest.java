package dev.penstock.internal.sql.print;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views are stored as canonical text, so printing what was parsed must lose nothing. */
class QueryPrinterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT a FROM d.t AS x FINAL ANY LEFT JOIN d.u USING (a, `n.b`) CROSS JOIN numbers(1) AS n LEFT ARRAY JOIN r AS e, s ASOF INNER JOIN (SELECT 1) AS v ON (a = b) AND (c > d)",
                "WITH q AS (SELECT 1) SELECT * FROM q SEMI RIGHT JOIN q AS p ON (a AS b)",
                "(WITH q AS (SELECT 1) SELECT 1 EXCEPT DISTINCT (SELECT 2 INTERSECT SELECT 3)) UNION ALL SELECT * FROM q",
                "SELECT a IN ((SELECT 1 UNION DISTINCT SELECT 2) EXCEPT SELECT *) EXCEPT (SELECT 1 INTERSECT SELECT 2)",
                "SELECT t.* EXCEPT (a, b) REPLACE (c + 1 AS c) APPLY (quantile(0.5)), COLUMNS('^a') EXCEPT ('b') APPLY ((x -> (x + 1)))",
                "SELECT sum(a) OVER (w ORDER BY b DESC NULLS FIRST ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING) + rank() OVER w WINDOW w AS (PARTITION BY c), v AS () QUALIFY d",
                "SELECT 1 GROUP BY GROUPING SETS ((a), (a, b), ()) WITH TOTALS",
                "SELECT 1 GROUP BY a, b WITH CUBE HAVING c",
                "SELECT DISTINCT a GROUP BY ALL ORDER BY ALL DESC LIMIT 1, 2 BY a, b OFFSET 3",
                "SELECT a, b ORDER BY a ASC WITH FILL FROM 1 TO 9 STEP 2 INTERPOLATE ( b AS b + 1 ) LIMIT 1, 2 WITH TIES",
                "SELECT `all`, `infinity`, position(a = b, c) ORDER BY `all` ASC WITH FILL INTERPOLATE SETTINGS join_use_nulls = 1"
            })
    void canonicalTextIsPrintedAsItIs(String text) {
        assertThat(print(text, PrintStyle.ONE_LINE)).isEqualTo(text);
        assertThat(print(print(text, PrintStyle.LINES), PrintStyle.ONE_LINE)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        SETTINGS kafka_sasl_password = 'a''b hush', é = 1     | SETTINGS kafka_sasl_password = '[HIDDEN]', é = 1
        Kafka(c, kafka.ssl.key.pem=$x$hush$x$) COMMENT 'é'    | Kafka(c, kafka.ssl.key.pem='[HIDDEN]') COMMENT 'é'
        SET `kafka.ssl.key.pem` /* new */ = "hush"; SELECT 1  | SET `kafka.ssl.key.pem` /* new */ = '[HIDDEN]'; SELECT 1
        SET a = 'secret', client_secret = 'a, hush'           | SET a = 'secret', client_secret = '[HIDDEN]'
        CLICKHOUSE(PASSWORD 'hush' TABLE 't')                 | CLICKHOUSE(PASSWORD '[HIDDEN]' TABLE 't')
        CREATE USER u IDENTIFIED WITH sha256_hash BY 'hush'   | CREATE USER u IDENTIFIED WITH sha256_hash BY '[HIDDEN]'
        SET format_avro_schema_registry_url = 'http://a hush@r' | SET format_avro_schema_registry_url = '[HIDDEN]'
        SET format_avro_schema_registry_url = 'http://hush    | SET format_avro_schema_registry_url = '[HIDDEN]'
        SELECT 'https://ann:a/hush@r', 2                      | SELECT 'https:// [HIDDEN]', 2
        SELECT 'https://ann:hush                              | SELECT 'https:// [HIDDEN]
        SELECT '-----BEGIN PRIVATE KEY-----hush'              | SELECT '-----BEGIN PRIVATE KEY [HIDDEN]'
        SET kafka_sasl_password = 'it's a hush', a = 1        | SET kafka_sasl_password = '[HIDDEN]'
        SET a = 'it's', kafka_sasl_password = 'a, hush'       | SET a = 'it's', kafka_sasl_password [HIDDEN]
        SET ~ kafka_sasl_password = 'hush'                    | SET ~ kafka_sasl_password [HIDDEN]
        SET /* password = 'hush' */ a = 1 -- secret: hush     | SET /* [HIDDEN] */ a = 1 -- secret [HIDDEN]
        SELECT decrypt(m, f(x), unhex('hush')), 'a'           | SELECT decrypt(m, f(x), unhex('[HIDDEN]')), 'a'
        """)
    void rawTextLosesItsSecretsEvenIfItIsCutShort(String text, String shown) {
        assertThat(SecretMasking.hideIn(text)).isEqualTo(shown);
        assertThat(SecretMasking.hideIn(text.substring(0, text.indexOf("hush") + 3)))
                .doesNotContain("hus");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT password, 'é' FROM secrets WHERE kind = 'secret' AND mail = 'a@b' ORDER BY 'x' -- why",
                "SET kafka_security_protocol = 'sasl_plaintext', format_avro_schema_registry_url = 'http://r:8081/a'",
                "SELECT 'http://r:8081', 'never closed"
            })
    void rawTextWithoutSecretsStaysAsItIs(String text) {
        assertThat(SecretMasking.hideIn(text)).isEqualTo(text);
    }

    @Test
    void anErrorDoesNotQuoteTheKeyOfACipher() {
        assertThatThrownBy(() -> Parser.statement("SELECT encrypt('aes-128-ecb', x, 'hush' 1)"))
                .hasMessageContaining("encrypt('[HIDDEN]'")
                .hasMessageNotContaining("hush");
    }

    private static String print(String text, PrintStyle layout) {
        return QueryPrinter.print(((SelectStatement) Parser.statement(text).statement()).query(), layout, "default");
    }
}
