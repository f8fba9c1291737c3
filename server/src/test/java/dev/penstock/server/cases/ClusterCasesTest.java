package dev.penstock.server.cases;

import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The cases of replication and replays, which {@link CasesTest} runs on a lone node, on each node of a cluster. */
@Tag("slow")
class ClusterCasesTest {
    private static final List<String> NODES = List.of("01/r1", "01/r2", "01/r3");

    @TempDir
    static Path directory;

    private static TestCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        cluster = new TestCluster(directory, NODES.toArray(String[]::new));
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @TestFactory
    @Execution(ExecutionMode.CONCURRENT)
    List<DynamicTest> cases() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (String file : List.of("penstock/keeper.cases", "penstock/replication.cases", "penstock/history.cases")) {
            for (Case one : Case.parse(Files.readString(Path.of("src/test/resources/cases", file)))) {
                NODES.forEach(node -> tests.add(DynamicTest.dynamicTest(
                        node + ": " + one.name(),
                        () -> new CaseRun(Duration.ofSeconds(30), cluster.on(node)).run(file, one))));
            }
        }
        return tests;
    }
}
