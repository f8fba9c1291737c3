package dev.penstock.internal;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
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
                .resideOutsideOfPackages(ROOT + ".exec.duckdb", ROOT + ".format.arrow")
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
                        ROOT + ".exec..", ROOT + ".sql.function..", ROOT + ".sql.aggregate", ROOT + ".sql.plan")
                .should()
                .callCodeUnitWhere(describe(
                        "takes SQL",
                        call -> TAKE_SQL.contains(call.getTargetOwner().getSimpleName() + "." + call.getName())))
                .check(ENGINE);
    }

    @ParameterizedTest
    @CsvSource({
        "org.duckdb, exec.duckdb",
        "org.apache.kafka, ingest.kafka",
        "org.sqlite, meta.store",
        "org.apache.zookeeper, meta.keeper"
    })
    void onePackageTalksToEachSystem(String library, String owner) {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "." + owner)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(ENGINE);
    }
}
