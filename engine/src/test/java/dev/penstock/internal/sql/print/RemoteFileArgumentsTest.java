package dev.penstock.internal.sql.print;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.sql.parse.Parser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteFileArgumentsTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM s3('http://h/b/k', 'id', 'hunter2')",
                "SELECT * FROM S3 /* why */ ('http://h/b/k', 'id', 'x', 'hunter2', 'CSV', 'n UInt8')",
                "SELECT * FROM s3('http://h/b/k', 'id', \"hunter2\")",
                "SELECT * FROM s3('http://h/b/k', 'id', concat('hun', 'hunter2'))",
                "SELECT * FROM s3('http://h/b/k', id, hunter2, CSV)",
                "SELECT * FROM s3('http://h/b/k', 'id', $$hunter2$$)",
                "SELECT * FROM s3('http://h/b/k', 'id', 'hunter2",
                "SELECT * FROM s3(lake, session_token = 'hunter2')",
                "SELECT * FROM s3Cluster(c, 'http://h/b/k', 'id', 'hunter2')",
                "SELECT * FROM url('http://me:hunter2@h/a')",
                "SELECT * FROM url('http://me:a/hunter2@h/a')",
                "SELECT * FROM url('http://h/a?X-Amz-Signature=hunter2')",
                "SELECT * FROM url('http://h/a', CSV, headers('Authorization' = 'Bearer hunter2'))",
                "INSERT INTO FUNCTION url(site, url = 'http://me:hunter2@h/a') SELECT 1",
                "CREATE NAMED COLLECTION c AS url = 'http://h/a?token=hunter2', headers.header.value = 'hunter2'",
                "CREATE NAMED COLLECTION c AS secret_access_key = 'hunter2', session_token = 'hunter2'"
            })
    void neitherALogNorAnErrorShowsASecret(String statement) {
        assertThat(SecretMasking.hideIn(statement)).doesNotContain("hunter2");
        assertThatThrownBy(() -> Parser.statement(statement + " )")).message().doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WITH 'hunter2' AS k SELECT * FROM s3('http://h/b/k', 'id', k)",
                "WITH 'a'||'hunter2' AS a, a AS `k` SELECT * FROM s3('http://h/b/k', 'id', k)",
                "WITH 'hunter2' AS k SELECT * FROM url('http://h/a', headers('Authorization' = concat('Bearer ', k)))",
                "WITH k AS (SELECT 'hunter2') SELECT * FROM s3('http://h/b/k', 'id', (SELECT * FROM k))",
                "SELECT decrypt(mode, data, k), 'hunter2' k FROM t",
                "SET param_k = 'hunter2'",
                "SET max_threads = 1, param_k = ['a', 'hunter2']",
                "SELECT * FROM s3('http://h/b/k', 'id', {k:String}) SETTINGS param_k = hunter2"
            })
    void aLogShowsNoKeyThatIsWrittenOutsideItsCall(String statement) {
        assertThat(SecretMasking.hideIn(statement)).doesNotContain("hunter2");
    }

    @Test
    void whatIsNoSecretStays() {
        String unrelated = "WITH 'a' AS s SELECT s AS t FROM s3(lake), url(site, CSV) WHERE param_id = 1";
        assertThat(SecretMasking.hideIn(unrelated)).isEqualTo(unrelated);
        assertThat(SecretMasking.hideIn(
                        "SELECT * FROM s3('http://h/b/*.csv', 'id', 'key', 'CSV', 'n UInt8') WHERE s = 'a'"))
                .isEqualTo(
                        "SELECT * FROM s3('http://h/b/*.csv', '[HIDDEN]', '[HIDDEN]', 'CSV', 'n UInt8') WHERE s = 'a'");
    }
}
