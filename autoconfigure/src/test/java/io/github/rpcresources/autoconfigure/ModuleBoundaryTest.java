package io.github.rpcresources.autoconfigure;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The modules that build on core know only its API and its SPI. */
class ModuleBoundaryTest {
    private static final String ROOT = "io.github.rpcresources";

    @ParameterizedTest
    @ValueSource(strings = {ROOT + ".autoconfigure", ROOT + ".test"})
    void noModuleUsesAnothersInternals(String module) {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage(ROOT + "..internal..").and(resideOutsideOfPackage(module + "..")))
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages(module));
    }
}
