package dev.penstock.server.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Lake;
import dev.penstock.server.testing.Sql;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The table function s3 through the SDK, against SeaweedFS. */
@Tag("slow")
class S3TableFunctionTest {

    @Test
    void partitionsAreWrittenAndReadBackWithTheGivenKeysAlone() {
        String prefix = Lake.newPrefix();
        String keys = "'%s', '%s'".formatted(S3Sandbox.ACCESS_KEY, S3Sandbox.SECRET_KEY);
        Sql sql = Fixture.sql().with("log_comment", prefix);
        for (String extension : List.of("parquet", "jsonl.zst")) {
            String insert =
                    "INSERT INTO FUNCTION s3('%sodd={_partition_id}/a b.%s', %s) PARTITION BY n %% 2 SELECT number AS n FROM numbers(1000)"
                            .formatted(prefix, extension, keys);
            sql.run(insert);

            assertThat(sql.run("SELECT count(), sum(n), any(_file) FROM s3('%s**.%s', %s) WHERE odd = 1"
                            .formatted(prefix, extension, keys)))
                    .isEqualToIgnoringNewLines("500\t250000\ta b." + extension);
            assertThat(sql.post(insert).text()).contains("already exists");
        }

        assertThat(sql.post("SELECT * FROM s3('%sodd=1/a b.parquet')".formatted(prefix))
                        .text())
                .contains("S3_ERROR");
        assertThat(sql.post("SELECT * FROM s3('%s*', '%s', 'hunter2')".formatted(prefix, S3Sandbox.ACCESS_KEY))
                        .text())
                .contains("S3_ERROR")
                .doesNotContain("hunter2");
        Fixture.sql().run("SYSTEM FLUSH LOGS");
        assertThat(Fixture.sql().run("SELECT * FROM system.query_log WHERE log_comment = '" + prefix + "'"))
                .contains("a b.parquet")
                .doesNotContain("hunter2", S3Sandbox.SECRET_KEY);
    }
}
