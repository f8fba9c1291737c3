package dev.penstock.internal.print;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.syntax.Statement.SelectStatement;
import org.junit.jupiter.params.ParameterizedTest;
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
        assertThat(print(text, Layout.ONE_LINE)).isEqualTo(text);
        assertThat(print(print(text, Layout.LINES), Layout.ONE_LINE)).isEqualTo(text);
    }

    private static String print(String text, Layout layout) {
        return QueryPrinter.print(((SelectStatement) Parser.statement(text).statement()).query(), layout, "default");
    }
}
