package io.github.rpcresources.compat.internal;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only this package may use other libraries' private parts, and it knows none of the parts that it serves. */
class CompatBoundaryTest {
    private static final String ROOT = "io.github.rpcresources";
    private static final String COMPAT = ROOT + ".compat.internal";

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT);

    private static final ArchRule NO_PRIVATE_ACCESS = noClasses()
            .should()
            .dependOnClassesThat(resideInAnyPackage("io.grpc.internal..", "sun..", "jdk.internal.."))
            .orShould()
            .dependOnClassesThat()
            .belongToAnyOf(StackWalker.class)
            .orShould()
            .accessTargetWhere(targetOwner(resideInAPackage("java.lang.."))
                    .and(target(nameMatching("(try)?[sS]etAccessible|privateLookupIn|forName|loadClass|getStackTrace"
                            + "|getDeclared(Field|Method|Constructor)s?"))));

    @Test
    void noOtherPackageUsesPrivatePartsOrLooksForClassesByName() {
        NO_PRIVATE_ACCESS.check(CORE.that(resideOutsideOfPackage(COMPAT)));
    }

    @Test
    void thisPackageKnowsNoOtherPart() {
        noClasses()
                .that()
                .resideInAPackage(COMPAT)
                .should()
                .dependOnClassesThat(resideInAPackage(ROOT + "..").and(resideOutsideOfPackages(COMPAT, ROOT + ".spi")))
                .check(CORE);
    }

    @ParameterizedTest
    @ValueSource(classes = {OpensAField.class, OpensAClass.class, WalksTheStack.class, NamesAnInternalType.class})
    void theRuleCatchesEachKindOfAccess(Class<?> offender) {
        assertThat(NO_PRIVATE_ACCESS
                        .evaluate(new ClassFileImporter().importClasses(offender))
                        .hasViolation())
                .isTrue();
    }

    static class OpensAField {
        final Consumer<Field> opener = Field::trySetAccessible;
    }

    static class OpensAClass {
        Object open() throws IllegalAccessException {
            return MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
        }
    }

    static class WalksTheStack {
        final Object caller = StackWalker.getInstance().walk(frames -> frames.findFirst());
    }

    static class NamesAnInternalType {
        final Object type = io.grpc.internal.MessageFramer.class;
    }
}
