package dev.penstock.internal.command.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's page of functions is made from the function table. {@code -Dreference.write} makes it again. */
class FunctionReferenceTest {
    private static final Path PAGE = Path.of("../docs/functions.md");

    private static final String INTRODUCTION = """
            # Functions

            Each does what ClickHouse's function of that name does, apart from the [differences](differences.md). This page and
            `system.functions` are made from the function table. Brackets mark what may be left out, and dots what may repeat.

            An aggregate's parameters, as in `quantile(0.9)(x)`, are ClickHouse's and are not listed.
            Aggregates also take the combinators `-If`, `-Distinct`, `-Array`, `-Map`, `-ForEach`, `-Resample`, `-OrNull`, `-OrDefault`, `-State`,
            `-SimpleState` and `-Merge`, and `OVER`. `arrayJoin`, `untuple`, `grouping`, `getSubcolumn` and the window functions are under
            [queries](sql.md#queries).
            """;

    @Test
    void thePageIsUpToDate(@TempDir Path directory) throws IOException {
        StringBuilder page = new StringBuilder(INTRODUCTION);
        try (TestEngine engine = new TestEngine(directory)) {
            for (BuiltInFunctions.Family family : BuiltInFunctions.FAMILIES) {
                page.append("\n## ").append(family.title()).append("\n\n| function | also called |\n| --- | --- |\n");
                page.append(engine.run("""
                        SELECT concat('| `', replaceAll(f.syntax, concat(' or ', f.name), concat('`, `', f.name)), '` | ', arrayStringConcat(a.names, ', '), ' |')
                        FROM system.functions AS f
                        LEFT JOIN (SELECT alias_to, arraySort(groupArray(name)) AS names FROM system.functions GROUP BY alias_to) AS a ON a.alias_to = f.name
                        WHERE f.alias_to = '' AND f.categories = %s ORDER BY lower(f.name), f.name FORMAT TSVRaw
                        """.formatted(SqlQuoting.string(family.title()))))
                        .append('\n');
            }
        }
        if (System.getProperty("reference.write") != null) {
            Files.writeString(PAGE, page);
        }

        assertThat(PAGE).as("run this test with -Dreference.write").hasContent(page.toString());
    }
}
