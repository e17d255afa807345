package io.github.rpcresources.autoconfigure.compat;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleNameStartingWith;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.util.ReflectionUtils;

/** Only this package may use other libraries' private parts, and it knows none of the features that it serves. */
class CompatBoundaryTest {
    private static final String ROOT = "io.github.rpcresources";
    private static final String COMPAT = ROOT + ".autoconfigure.compat";

    private static final JavaClasses MODULE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT + ".autoconfigure");

    /** Spring's {@code invokeMethod} opens nothing, so it can call only what is public. */
    private static final ArchRule NO_PRIVATE_ACCESS = noClasses()
            .should()
            .dependOnClassesThat(resideInAnyPackage("io.grpc.internal..", "sun..", "jdk.internal..")
                    .or(simpleName("StackWalker"))
                    .or(simpleNameStartingWith("DirectFieldAccess")))
            .orShould()
            .accessTargetWhere(targetOwner(resideInAPackage("java.lang.."))
                    .and(target(nameMatching(
                            "(try)?[sS]etAccessible|privateLookupIn|getStackTrace|getDeclared(Field|Method)s?"))))
            .orShould()
            .accessTargetWhere(
                    targetOwner(simpleName("ReflectionUtils")).and(target(nameMatching("(?!invokeMethod$).*"))))
            .orShould()
            .accessTargetWhere(target(nameMatching("forDirectFieldAccess")));

    @Test
    void noOtherPackageUsesPrivateParts() {
        NO_PRIVATE_ACCESS.check(MODULE.that(resideOutsideOfPackage(COMPAT)));
    }

    @Test
    void thisPackageKnowsNoFeature() {
        noClasses()
                .that()
                .resideInAPackage(COMPAT)
                .should()
                .dependOnClassesThat(resideInAPackage(ROOT + "..").and(resideOutsideOfPackages(COMPAT, ROOT + ".spi")))
                .check(MODULE);
    }

    @ParameterizedTest
    @ValueSource(classes = {OpensAField.class, HasSpringOpenIt.class, MakesAnAccessor.class, AsksForAnAccessor.class})
    void theRuleCatchesEachKindOfAccess(Class<?> offender) {
        assertThat(NO_PRIVATE_ACCESS
                        .evaluate(new ClassFileImporter().importClasses(offender))
                        .hasViolation())
                .isTrue();
    }

    static class OpensAField {
        final Consumer<Field> opener = field -> field.setAccessible(true);
    }

    static class HasSpringOpenIt {
        final Consumer<Field> opener = ReflectionUtils::makeAccessible;
    }

    static class MakesAnAccessor {
        final Object accessor = new DirectFieldAccessor(this);
    }

    static class AsksForAnAccessor {
        final Object accessor = PropertyAccessorFactory.forDirectFieldAccess(this);
    }
}
