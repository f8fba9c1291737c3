package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ScaffoldCommandTest {
    private final Broker broker = Fixture.broker();
    private final String database = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", database);
    private final String name = Fixture.uniqueName();

    @Test
    void theStatementsLoadTheTopicSortedByItsTime() throws IOException {
        Run run = scaffold(
                name,
                List.of(
                        "{\"id\":1,\"seen\":null,\"at\":\"2024-05-01 10:00:00\"}",
                        "{\"id\":2,\"seen\":\"2024-05-02 00:00:00\",\"at\":\"2024-05-01 09:00:00\"}"));

        assertThat(run.errors()).isEmpty();
        assertThat(run.output()).contains("`id` Int64,", "`seen` Nullable(DateTime),", "ORDER BY `at`;");
        assertThat(load(run, name, "id")).isEqualTo("2\n1");
    }

    @Test
    void awkwardNamesStayAsTheyAre() throws IOException {
        String row = """
                {"select":1,"index":2,"a b":"x","it's `q`; --":3,"back\\\\slash":4,"é\\n":5,"A":6,"a":7,"1":8,"_offset":9,\
                "n.x":[1],"n.y":[1,2],"n_x":10,"a.b":11,"{m}":12,"o":{"null":1,"K":2,"k":3,"a.b":4,"1":5},"kafka_time":13}""";

        Run run = scaffold("9." + name + "-x", List.of(row));

        assertThat(run.output()).contains("ORDER BY `kafka_time_`;");
        assertThat(load(run, "9_" + name + "_x", "* EXCEPT kafka_time_"))
                .isEqualTo("1\t2\tx\t3\t4\t5\t6\t7\t8\t9\t[1]\t[1,2]\t10\t11\t12\t(1,2,3,4,5)\t13");
    }

    @Test
    void rowsWithoutATimeAreSortedByTheirIdAndNewFieldsAreFound() throws IOException {
        List<String> messages = new ArrayList<>(Collections.nCopies(3000, "{\"paid\":1,\"userId\":2}"));
        messages.add("{\"paid\":1,\"userId\":2,\"late\":3}");

        Run run = scaffold(name, messages, "--table", "my table");

        assertThat(run.output()).contains("ORDER BY `userId`;");
        assertThat(load(run, "my table", "count(), sum(late)")).isEqualTo("3001\t3");
    }

    @Test
    void aCollectionOfTheConfigStandsInForTheBroker(@TempDir Path directory) throws IOException {
        broker.createTopic(name, 1);
        broker.produce(name, 0, List.of("{\"id\":7}"));
        Path config = Files.writeString(
                directory.resolve("server.yaml"),
                "named_collections: {%s: {kafka_broker_list: '%s'}}".formatted(name, broker.address()));
        sql.run("CREATE NAMED COLLECTION %s AS kafka_broker_list = '%s'".formatted(name, broker.address()));

        Run run = Run.of("scaffold", "--config", config.toString(), "--collection", name, "--topic", name);

        assertThat(run.output()).doesNotContain(broker.address());
        assertThat(load(run, name, "id")).isEqualTo("7");
        assertThat(sql.run("SELECT id FROM kafka(%s, '%1$s')".formatted(name))).isEqualTo("7");
        sql.run("DROP DATABASE " + database);
        Fixture.sql().run("DROP NAMED COLLECTION " + name);
    }

    @Test
    void messagesThatDoNotFitAreCounted() throws IOException {
        Run run = scaffold(name, List.of("1,a", "2,b", "3"));

        assertThat(run.output()).contains("kafka_format = 'CSV'", "`c1` Int64,");
        assertThat(run.errors()).startsWith("1 of the 3 sampled messages do not fit");
    }

    @Test
    void aMissingOrEmptyTopicIsExplained() throws IOException {
        assertThat(Run.of("scaffold", "--broker", broker.address(), "--topic", name))
                .isEqualTo(new Run(1, "", "penstock: Topic " + name + " does not exist at " + broker.address() + "\n"));

        Run empty = scaffold(name, List.of());
        assertThat(empty.exitCode()).isEqualTo(1);
        assertThat(empty.errors()).startsWith("penstock: Topic " + name + " is empty");
    }

    private Run scaffold(String topic, List<String> messages, String... options) throws IOException {
        broker.createTopic(topic, 1);
        broker.produce(topic, 0, messages);
        return Run.of(
                Stream.concat(Stream.of("scaffold", "--broker", broker.address(), "--topic", topic), Stream.of(options))
                        .toArray(String[]::new));
    }

    private String load(Run scaffold, String table, String columns) {
        Run client = Run.withInput(
                new ByteArrayInputStream(scaffold.output().getBytes(UTF_8)),
                "client",
                "--url",
                Fixture.server().url().toString(),
                "--database",
                database);
        assertThat(client).as(scaffold.output()).isEqualTo(new Run(0, "", ""));
        sql.run("SYSTEM SYNC KAFKA `" + table + "_queue`");
        sql.run("DROP TABLE `" + table + "_load`");
        return sql.run("SELECT " + columns + " FROM `" + table + "`");
    }
}
