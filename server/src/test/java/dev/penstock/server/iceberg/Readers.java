package dev.penstock.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Lake;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts PyIceberg and Spark with the settings that the manual gives, for a user who may read everything. */
final class Readers {
    static final String USER = "lake";
    static final String PASSWORD = "s3cret";
    static final String REGION = "us-east-1";

    private Readers() {}

    static void createUser(Sql sql) {
        sql.run("CREATE USER %s IDENTIFIED WITH sha256_hash BY '%s'"
                .formatted(USER, Hashing.sha256().hashString(PASSWORD, UTF_8)));
        sql.run("GRANT SELECT ON *.* TO " + USER);
    }

    private static String script(String path) {
        return Path.of(path).toAbsolutePath().toString();
    }

    static Repl pyIceberg(Path directory) throws IOException {
        return new Repl(
                List.of(
                        Lake.installed("bin/python").toString(),
                        script("src/test/resources/iceberg/pyiceberg_repl.py")),
                directory);
    }

    /** A Python expression for a server's catalog. */
    static String pyIcebergCatalog(URI server) {
        return """
                load_catalog("penstock", **{
                    "uri": "%1$s/iceberg",
                    "oauth2-server-uri": "%1$s/iceberg/v1/oauth/tokens",
                    "credential": "%2$s:%3$s",
                    "s3.endpoint": "%4$s",
                    "s3.region": "%5$s",
                    "s3.access-key-id": "%6$s",
                    "s3.secret-access-key": "%7$s",
                })""".formatted(
                        server, USER, PASSWORD, Lake.s3().url(), REGION, S3Sandbox.ACCESS_KEY, S3Sandbox.SECRET_KEY);
    }

    static Repl spark(Path installed, URI server, Path directory) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                installed.resolve("trino/bin/java").toString(),
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dfile.encoding=UTF-8",
                "-Djava.io.tmpdir=" + directory,
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-cp",
                installed.resolve("spark") + "/*",
                script("../.ci/spark/SparkRepl.java")));
        command.addAll(
                """
                spark.sql.catalog.penstock=org.apache.iceberg.spark.SparkCatalog
                spark.sql.catalog.penstock.type=rest
                spark.sql.catalog.penstock.uri=%1$s/iceberg
                spark.sql.catalog.penstock.oauth2-server-uri=%1$s/iceberg/v1/oauth/tokens
                spark.sql.catalog.penstock.credential=%2$s:%3$s
                spark.sql.catalog.penstock.cache-enabled=false
                spark.sql.catalog.penstock.s3.endpoint=%4$s
                spark.sql.catalog.penstock.s3.path-style-access=true
                spark.sql.catalog.penstock.client.region=%5$s
                spark.sql.catalog.penstock.s3.access-key-id=%6$s
                spark.sql.catalog.penstock.s3.secret-access-key=%7$s
                spark.master=local[2]
                spark.ui.enabled=false
                spark.driver.host=127.0.0.1
                spark.driver.bindAddress=127.0.0.1
                spark.sql.shuffle.partitions=2
                spark.sql.datetime.java8API.enabled=true
                """.formatted(
                        server, USER, PASSWORD, Lake.s3().url(), REGION, S3Sandbox.ACCESS_KEY, S3Sandbox.SECRET_KEY).lines().toList());
        return new Repl(command, directory);
    }
}
