package dev.penstock.internal;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final String ROOT = "dev.penstock.internal";

    /** A package may use only those before it. */
    private static final List<String> LAYERS =
            List.of("base", "format", "sql", "exec", "meta", "parts", "table", "ingest", "command");

    private static final Set<String> TAKE_SQL =
            Set.of("Terms.sql", "Terms.condition", "WindowSpec.call", "Template.<init>");

    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT);

    @Test
    void everyPackageHasItsLayer() {
        assertThat(ENGINE.getPackage(ROOT).getSubpackages())
                .extracting(each -> each.getRelativeName())
                .containsExactlyInAnyOrderElementsOf(LAYERS);
    }

    @Test
    void packagesDependOneWay() {
        for (int i = 0; i < LAYERS.size(); i++) {
            Stream<String> above = LAYERS.stream().skip(i + 1).map(layer -> ROOT + "." + layer + "..");
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + "." + LAYERS.get(i) + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(Stream.concat(above, Stream.of(ROOT)).toArray(String[]::new))
                    .check(ENGINE);
        }
    }

    @Test
    void packagesWithinALayerFormNoCycle() {
        slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(ENGINE);
    }

    /** Arrow is the way to DuckDB, and also a format of its own. Its memory is freed by hand, so it goes no further. */
    @Test
    void arrowStaysInTwoPackages() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT + ".exec.duckdb..", ROOT + ".format.arrow")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.arrow..")
                .check(ENGINE);
    }

    /** All other code builds its terms from BasicTerms, or by calling functions. */
    @Test
    void duckDbSqlIsWrittenOnlyByTheExecutorAndTheFunctions() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        ROOT + ".exec..", ROOT + ".sql.function..", ROOT + ".sql.aggregate..", ROOT + ".sql.plan")
                .should()
                .callCodeUnitWhere(describe(
                        "takes SQL",
                        call -> TAKE_SQL.contains(call.getTargetOwner().getSimpleName() + "." + call.getName())))
                .check(ENGINE);
    }

    /** Other code asks the engine's Storage. The same words also name a combinator, a format and the type of JSON's null. */
    @Test
    void anEngineIsNamedOnlyByItsStorage() throws IOException {
        Pattern engine = Pattern.compile(
                "\"(\\w*MergeTree|Kafka|KeeperMap|Distributed|Buffer|Merge|Join|Set|Null|Memory|(Tiny|Stripe)?Log)\"");
        List<String> naming = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java", ROOT.split("\\.")))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (engine.matcher(Files.readString(file)).find()) {
                    naming.add(file.getFileName().toString().replace(".java", ""));
                }
            }
        }
        assertThat(naming)
                .filteredOn(name -> !name.endsWith("Storage"))
                .containsExactlyInAnyOrder("Combinator", "ScanAggregation", "Formats", "JsonValue");
    }

    @ParameterizedTest
    @CsvSource({
        "org.duckdb, exec.duckdb",
        "com.sun.jna, exec.duckdb",
        "org.apache.kafka, ingest.kafka",
        "org.sqlite, meta.store",
        "org.apache.zookeeper, meta.keeper"
    })
    void onePackageTalksToEachSystem(String library, String owner) {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "." + owner + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(ENGINE);
    }
}
