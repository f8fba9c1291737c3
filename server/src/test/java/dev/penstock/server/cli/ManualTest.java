package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Lake;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The SQL examples of each page of the manual run, in their order, through the client. */
@Tag("slow")
class ManualTest {
    private static final Pattern EXAMPLE = Pattern.compile("(?s)(?:```sql|<<'SQL')\n(.*?)\n(?:```|SQL\n)");

    private static final String S3_SERVICE = "http://localhost:8333";

    /** What a page takes for granted. */
    private static final Map<String, String> GIVEN = Map.of(
            "backup.md", """
                    CREATE DATABASE shop;
                    CREATE TABLE shop.queue (n UInt8) ENGINE = Kafka('localhost:9092', 'events', 'penstock', 'CSV')""",
            "server.md", "CREATE TABLE t (n UInt8, s String) ENGINE = MergeTree ORDER BY n",
            "topics.md", "CREATE TABLE logs (host String, level UInt8, text String) ENGINE = Null");

    private final String database = Fixture.newDatabase();

    static Stream<Path> pages() throws IOException {
        try (Stream<Path> manual = Files.list(Path.of("../docs"))) {
            return Stream.concat(Stream.of(Path.of("../README.md")), manual.sorted().toList().stream())
                    .filter(page ->
                            page.toString().endsWith(".md") && !examples(page).isEmpty());
        }
    }

    @BeforeAll
    static void produce() throws IOException {
        Fixture.broker().createTopic("events", 3);
        Fixture.broker().produce("events", 0, List.of("{\"id\":1,\"kind\":\"click\",\"at\":\"2026-03-01 10:00:00\"}"));
        Fixture.writeSchemaFile("shop/events.proto", "syntax = \"proto3\"; message Event { uint64 id = 1; }");
    }

    @AfterEach
    void drop() {
        Stream.of(database, "shop", "shop_monday")
                .forEach(name -> Fixture.sql().run("DROP DATABASE IF EXISTS " + name));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void itsExamplesRun(Path page) {
        String name = page.getFileName().toString();
        run(GIVEN.getOrDefault(name, ""));
        String output = "";
        for (String example : examples(page)) {
            if (example.startsWith("RESTORE DATABASE shop FROM")) {
                run("DROP DATABASE shop");
            }
            output = run(example);
        }
        if (name.equals("README.md")) {
            assertThat(output).isEqualTo("click\t1\n");
        }
    }

    private static List<String> examples(Path page) {
        try {
            return EXAMPLE.matcher(Files.readString(page))
                    .results()
                    .flatMap(match -> Stream.of(match.group(1).split("\n\n(?=RESTORE)")))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String run(String example) {
        String script = example.replaceAll(
                        "(localhost|127\\.0\\.0\\.1):9092", Fixture.broker().address())
                .replace("'penstock'", "'" + database + "'");
        if (script.contains(S3_SERVICE)) {
            script = script.replace(S3_SERVICE, Lake.s3().url().toString());
        }
        Run run = Run.withInput(
                new ByteArrayInputStream(script.getBytes(UTF_8)),
                "client",
                "--url",
                Fixture.server().url().toString(),
                "--database",
                database);
        assertThat(run.exitCode()).as(script + "\n" + run.errors()).isZero();
        return run.output();
    }
}
