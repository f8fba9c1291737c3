package dev.penstock.internal.sql.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.print.QueryPrinter;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxRewriterTest {
    private static final SyntaxRewriter RENAMING = new SyntaxRewriter(
            name -> "old".equals(name.database()) ? new TableName("new", name.table()) : name,
            node -> node instanceof Expression.Identifier name && name.dotted().equals("old")
                    ? Expression.Identifier.of("new")
                    : node,
            UnaryOperator.identity());

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE VIEW d.v AS WITH old AS a, q AS (SELECT old FROM old.t) SELECT * REPLACE (old AS b) APPLY (x -> old), (SELECT old FROM old.u) FROM q PREWHERE old WHERE old GROUP BY old HAVING old QUALIFY old",
                "CREATE VIEW d.v AS SELECT sum(old) OVER (PARTITION BY old ORDER BY old ROWS BETWEEN old PRECEDING AND old FOLLOWING) FROM numbers(old) WINDOW w AS (ORDER BY old)",
                "CREATE VIEW d.v AS SELECT 1 FROM old.t JOIN (SELECT old) AS b ON old JOIN old.u USING (old) ARRAY JOIN old UNION ALL SELECT old",
                "CREATE VIEW d.v AS SELECT 1 ORDER BY old WITH FILL FROM old TO old STEP old INTERPOLATE (a AS old) LIMIT old BY old LIMIT old, old",
                "CREATE MATERIALIZED VIEW d.v REFRESH EVERY 1 HOUR DEPENDS ON old.w TO old.t (a UInt8) AS SELECT old",
                "CREATE TABLE d.t (a UInt8 DEFAULT old TTL old, INDEX i old TYPE minmax, CONSTRAINT c CHECK old, PROJECTION p (SELECT old ORDER BY old)) ENGINE = ReplacingMergeTree(old) PARTITION BY old PRIMARY KEY old ORDER BY old SAMPLE BY old TTL old WHERE old, old GROUP BY old SET a = old",
                "CREATE DICTIONARY d.d (a UInt8 DEFAULT old, b UInt8 EXPRESSION old) PRIMARY KEY a SOURCE(CLICKHOUSE(TABLE 't')) LIFETIME(0) LAYOUT(HASHED())"
            })
    void everyClauseIsReachedAndNothingElseChanges(String statement) {
        assertThat(printed(RENAMING.definition(parsed(statement))))
                .isEqualTo(printed(parsed(statement.replace("old", "new"))));
    }

    @Test
    void aQueryOfWithHidesTheTableOfItsNameFromLaterClausesOnly() {
        Query query = Parser.viewQuery("WITH t AS (SELECT * FROM t) SELECT * FROM t UNION ALL SELECT * FROM t, u");

        assertThat(QueryPrinter.print(SyntaxRewriter.qualifying("d").query(query), PrintStyle.ONE_LINE))
                .isEqualTo("WITH t AS (SELECT * FROM d.t) SELECT * FROM t UNION ALL SELECT * FROM t CROSS JOIN d.u");
    }

    private static Definition parsed(String statement) {
        return ((Statement.Create) Parser.statement(statement).statement()).definition();
    }

    private static String printed(Definition definition) {
        return DefinitionPrinter.print(new TableName("d", "t"), definition, PrintStyle.ONE_LINE);
    }
}
