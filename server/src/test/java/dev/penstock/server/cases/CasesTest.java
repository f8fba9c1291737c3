package dev.penstock.server.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Runs every {@code .cases} file under {@code src/test/resources/cases}. {@code -Dcases=TEXT} keeps the cases whose
 * label, {@code folder/file.cases: name}, contains the text. {@code -Dcases.protocol=native} runs them all by the native protocol.
 */
@Tag("slow")
class CasesTest {
    /** The sources, because Maven's copy keeps a file that has been deleted. */
    private static final Path ROOT = Path.of(System.getProperty("cases.directory", "src/test/resources/cases"));

    private static final String SELECTION = System.getProperty("cases", "");
    private static final boolean IS_NATIVE =
            System.getProperty("cases.protocol", "http").equals("native");

    /** Ends the label of a case that runs by the native protocol. */
    private static final String NATIVE = ", native";

    /** These run by both protocols, since their results have values of many types. */
    private static final Set<String> ALSO_NATIVE =
            Set.of("sql/literals.cases", "sql/maps-tuples.cases", "sql/output-formats.cases");

    private static final Duration AWAIT_TIME = Duration.ofSeconds(Long.getLong("cases.await", 30));

    /**
     * A pipeline's case mostly idles, since a new Kafka table waits seconds for more views. So these cases start at once,
     * beside the others, and their tests only collect the outcomes.
     */
    private static final ExecutorService PIPELINES = Executors.newFixedThreadPool(6);

    @AfterAll
    static void stopPipelines() {
        PIPELINES.shutdownNow();
    }

    @TestFactory
    @Execution(ExecutionMode.CONCURRENT)
    List<DynamicTest> cases() throws IOException {
        Map<String, String> knownFailures = knownFailures();
        List<DynamicTest> tests = new ArrayList<>();
        for (Path file : files()) {
            String name = ROOT.relativize(file).toString();
            for (Case one : Case.parse(Files.readString(file))) {
                String label = name + ": " + one.name();
                if (!label.contains(SELECTION)) {
                    continue;
                }
                String knownFailure = knownFailures.get(label);
                if (!IS_NATIVE) {
                    tests.add(test(label, () -> run(name, one, knownFailure, new CaseRun(AWAIT_TIME))));
                }
                if (IS_NATIVE || ALSO_NATIVE.contains(name)) {
                    String failure = knownFailures.getOrDefault(label + NATIVE, knownFailure);
                    tests.add(test(label + NATIVE, () -> run(name, one, failure, new CaseRun(AWAIT_TIME).overTcp())));
                }
            }
        }
        assertThat(tests).as("cases that match '%s'", SELECTION).isNotEmpty();
        return tests;
    }

    private static DynamicTest test(String label, Runnable test) {
        return DynamicTest.dynamicTest(label, label.startsWith("pipelines") ? startNow(test) : test::run);
    }

    private static Executable startNow(Runnable test) {
        Future<?> outcome = PIPELINES.submit(test);
        return () -> {
            try {
                outcome.get();
            } catch (ExecutionException e) {
                throw e.getCause();
            }
        };
    }

    /** A known failure is run too: it must still fail, with the text that the list gives, and then counts as skipped. */
    private static void run(String file, Case one, String knownFailure, CaseRun run) {
        if (knownFailure == null) {
            run.run(file, one);
            return;
        }
        assertThatThrownBy(() -> run.run(file, one))
                .as("a case in known-failures.txt")
                .hasMessageContaining(knownFailure);
        Assumptions.abort(knownFailure);
    }

    private static Map<String, String> knownFailures() throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/cases/known-failures.txt")).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> line.split(" => ", 2))
                .collect(Collectors.toMap(cells -> cells[0], cells -> cells[1]));
    }

    private static List<Path> files() throws IOException {
        try (Stream<Path> paths = Files.walk(ROOT)) {
            return paths.filter(path -> path.toString().endsWith(".cases"))
                    .sorted()
                    .toList();
        }
    }
}
