package dev.penstock.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MonitoringTest {
    private static final Pattern NAME = Pattern.compile("penstock_[a-z_]+");
    private static final String DATABASE = Fixture.uniqueName();
    private static final List<String> GOOD = List.of("{\"n\":1}", "{\"n\":2}\n{\"n\":3}");
    private static final String BAD = "oops";

    private static Sql sql;

    @BeforeAll
    static void loadATopic() throws IOException {
        Fixture.sql().run("CREATE DATABASE " + DATABASE);
        sql = Fixture.sql().with("database", DATABASE);
        Fixture.broker().createTopic(DATABASE, 1);
        Fixture.broker().produce(DATABASE, 0, List.of(GOOD.get(0), BAD, GOOD.get(1)));
        sql.run("CREATE TABLE events (n UInt8) ENGINE = ReplicatedMergeTree('/%s', 'r1') PARTITION BY n ORDER BY n"
                .formatted(DATABASE));
        sql.run(
                "CREATE TABLE queue (n UInt8) ENGINE = Kafka('%s', '%s', '%2$s', 'JSONEachRow') SETTINGS kafka_handle_error_mode = 'dead_letter_queue'"
                        .formatted(Fixture.broker().address(), DATABASE));
        sql.run("CREATE MATERIALIZED VIEW load TO events AS SELECT n FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");
        await().atMost(Duration.ofSeconds(60))
                .until(() -> value("kafka_rows_total", "queue") > 0 && value("kafka_dead_letters_total", "queue") > 0);
    }

    @AfterAll
    static void drop() {
        sql.run("DROP DATABASE " + DATABASE);
    }

    @Test
    void countsWhatTheStreamDid() {
        assertThat(value("kafka_messages_total", "queue")).isEqualTo(3);
        assertThat(value("kafka_bytes_total", "queue"))
                .isEqualTo(String.join(BAD, GOOD).length());
        assertThat(value("kafka_rows_total", "queue")).isEqualTo(3);
        assertThat(value("kafka_dead_letters_total", "queue")).isEqualTo(1);
        assertThat(value("table_rows", "events")).isEqualTo(3);
        assertThat(value("table_parts", "events")).isEqualTo(3);
        assertThat(value("table_most_parts_in_partition", "events")).isEqualTo(1);
        assertThat(value("replica_delay_seconds", "events")).isZero();
    }

    @Test
    void timesEveryStageAndCommit() {
        assertThat(List.of("poll", "decode", "views", "write", "commit"))
                .allSatisfy(stage -> assertThat(value("kafka_stage_seconds_total", "queue", "stage=\"" + stage + "\""))
                        .isPositive());
        assertThat(value("kafka_commit_seconds_count", "queue"))
                .isPositive()
                .isEqualTo(value("kafka_commit_seconds_bucket", "queue", "le=\"+Inf\""));
        assertThat(value("kafka_commit_seconds_sum", "queue"))
                .isEqualTo(value("kafka_stage_seconds_total", "queue", "stage=\"commit\""));
    }

    @Test
    void aStoppedTableShowsItsStateAndItsLag() {
        sql.run("CREATE TABLE paused (n UInt8) ENGINE = Kafka('%s', '%s', '%2$s-paused', 'JSONEachRow')"
                .formatted(Fixture.broker().address(), DATABASE));
        sql.run("SYSTEM STOP paused");
        sql.run("CREATE MATERIALIZED VIEW later TO events AS SELECT n FROM paused");

        await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
            assertThat(value("kafka_lag_messages", "paused")).isEqualTo(3);
            assertThat(value("kafka_lag_seconds", "paused")).isPositive();
            assertThat(value("kafka_stopped", "paused")).isEqualTo(1);
            assertThat(value("kafka_partition_state", "paused", "state=\"stopped\""))
                    .isEqualTo(1);
        });
    }

    @Test
    void aNameStaysInItsLabelAndGoesWithItsTable() {
        String escaped = "a\\\"} 1\\nb\\\\";
        sql.run("CREATE TABLE `a\"} 1\\nb\\\\` (n UInt8) ENGINE = Kafka('%s', 't', 'g', 'CSV')"
                .formatted(Fixture.broker().address()));
        assertThat(value("kafka_rows_total", escaped)).isZero();

        sql.run("DROP TABLE `a\"} 1\\nb\\\\`");
        assertThat(get("/metrics").text()).doesNotContain(escaped);
    }

    @Test
    void theExampleAlertsNameOnlyMetricsThatAreExported() throws IOException {
        assertThat(names(Files.readString(Path.of("../docs/alerts.yml"))))
                .isNotEmpty()
                .isSubsetOf(exported());
    }

    @Test
    void theAlertOnGapsFindsItsSeries() {
        assertThat(get("/metrics").text()).contains("\npenstock_table_rows{database=\"system\",table=\"kafka_gaps\"} ");
    }

    @Test
    void theManualListsEveryMetric() throws IOException {
        assertThat(names(Files.readString(Path.of("../docs/monitoring.md"))))
                .containsAll(exported().stream()
                        .map(name -> name.replaceFirst("_(bucket|count|sum)$", ""))
                        .toList());
    }

    @Test
    void aLoneNodeIsReady() {
        assertThat(get("/ready")).extracting(Answer::status, Answer::text).containsExactly(200, "Ok.\n");
        assertThat(get("/metrics").text()).contains("\npenstock_ready 1.0\n", "\njvm_memory_used_bytes{area=\"heap\"}");
    }

    private static Set<String> exported() {
        return names(get("/metrics").text().replaceAll("(?m)^#.*|\\{.*", ""));
    }

    private static Set<String> names(String text) {
        return NAME.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
    }

    private static double value(String metric, String table, String... labels) {
        String line = get("/metrics")
                .text()
                .lines()
                .filter(each -> each.startsWith("penstock_" + metric + "{database=\"" + DATABASE))
                .filter(each -> each.contains("table=\"" + table + "\"")
                        && Stream.of(labels).allMatch(each::contains))
                .findFirst()
                .orElseThrow(() -> new AssertionError(metric + " has no such series for " + table));
        return Double.parseDouble(line.substring(line.lastIndexOf(' ')));
    }

    private static Answer get(String path) {
        return Sql.send(HttpRequest.newBuilder(Fixture.server().url().resolve(path)));
    }
}
