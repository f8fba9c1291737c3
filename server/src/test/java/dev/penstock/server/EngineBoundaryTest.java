package dev.penstock.server;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.penstock.PenstockException;
import dev.penstock.internal.Engine;
import dev.penstock.internal.EngineOptions;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.hash.CityHash128;
import dev.penstock.internal.command.protocol.QueryPacketSettings;
import dev.penstock.internal.command.statement.Reply;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.internal.exec.job.DiskHeadroom;
import dev.penstock.internal.format.compression.BlockDecompressingStream;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.internal.format.input.Utf16;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.topic.PipelineScaffold;
import dev.penstock.internal.parts.replica.PeerService;
import dev.penstock.internal.sql.print.SecretMasking;
import org.junit.jupiter.api.Test;

/** Lists all that the server may use of the engine. For anything else, add a method to {@link Engine}. */
class EngineBoundaryTest {
    /** The values and interfaces that both sides share. */
    private static final DescribedPredicate<JavaClass> SPI =
            resideInAPackage("dev.penstock.spi..").or(belongToAnyOf(PenstockException.class));

    /** The engine, and the types that its methods take and return. */
    private static final DescribedPredicate<JavaClass> ENGINE = belongToAnyOf(
            Engine.class,
            EngineOptions.class,
            KafkaConfig.class,
            Session.class,
            Reply.class,
            PeerService.class,
            PipelineScaffold.class);

    /** Helpers without state, which the server would otherwise have to copy. */
    private static final DescribedPredicate<JavaClass> HELPERS = belongToAnyOf(
            BlockDecompressingStream.class,
            CityHash128.class,
            Compression.class,
            DiskHeadroom.class,
            QueryPacketSettings.class,
            SecretMasking.class,
            Suggestions.class,
            Utf16.class);

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.penstock");

    @Test
    void theServerUsesOnlyTheEnginesInterface() {
        noClasses()
                .that()
                .resideInAPackage("dev.penstock.server..")
                .should()
                .dependOnClassesThat(areInternalExcept(SPI.or(ENGINE).or(HELPERS)))
                .check(CLASSES);
    }

    @Test
    void theSharedValuesUseNothingElseOfTheEngine() {
        noClasses()
                .that(SPI)
                .should()
                .dependOnClassesThat(areInternalExcept(SPI))
                .check(CLASSES);
    }

    @Test
    void theServersPackagesFormNoCycle() {
        slices().matching("dev.penstock.server.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    private static DescribedPredicate<JavaClass> areInternalExcept(DescribedPredicate<JavaClass> allowed) {
        return resideInAPackage("dev.penstock.internal..")
                .and(not(allowed))
                .onResultOf(JavaClass::getBaseComponentType)
                .as("are internal to the engine");
    }
}
