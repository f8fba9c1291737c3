package dev.penstock.spi.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class S3UrlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    http://127.0.0.1:9000/data/a/b/ | http://127.0.0.1:9000 | data | true | a/b/ | ''
                    http://minio/data | http://minio | data | true | '' | ''
                    https://my.data.s3.eu-west-1.amazonaws.com/a | https://s3.eu-west-1.amazonaws.com | my.data | false | a | eu-west-1
                    https://s3.us-gov-east-1.amazonaws.com/data/a | https://s3.us-gov-east-1.amazonaws.com | data | true | a | us-gov-east-1
                    s3://data/a+b%20c/{1,2}?.csv | https://s3.amazonaws.com | data | false | a+b c/{1,2}?.csv | ''
                    """)
    void eachStyleNamesItsServiceBucketAndKey(
            String text, String service, String bucket, boolean pathStyle, String key, String region) {
        S3Url url = S3Url.parse(text);

        assertThat(url.service()).hasToString(service);
        assertThat(url.bucket()).isEqualTo(bucket);
        assertThat(url.pathStyle()).isEqualTo(pathStyle);
        assertThat(url.key()).isEqualTo(key);
        assertThat(url.region().orElse("")).isEqualTo(region);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ftp://host/data/",
                "http://host",
                "http://host:99999/data/",
                "http://user:hunter2@host/data/",
                "http://host/data/100%"
            })
    void anythingElseIsRefusedWithoutBeingQuoted(String text) {
        assertThatThrownBy(() -> S3Url.parse(text))
                .hasMessageContaining("must look like")
                .hasMessageNotContaining("hunter2");
    }
}
