package io.github.rpcresources;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.rpcresources.async.internal.CallEnds;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.internal.DefaultRpcResources;
import io.github.rpcresources.internal.Engine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ROOT = "io.github.rpcresources";
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT);

    /** From the top down. The empty name is the root package. */
    private static final List<String> LAYERS = List.of(
            "grpc",
            "",
            "advice",
            "history",
            "profile",
            "async",
            "batching",
            "executor",
            "call",
            "caps",
            "load",
            "streams",
            "slots",
            "cpu",
            "time",
            "metrics",
            "policy",
            "compat",
            "util");

    private static String[] packagesOf(List<String> layers) {
        return layers.stream()
                .flatMap(layer ->
                        layer.isEmpty() ? Stream.of(ROOT, ROOT + ".internal") : Stream.of(ROOT + "." + layer + ".."))
                .toArray(String[]::new);
    }

    @Test
    void everyClassIsInALayer() {
        classes()
                .that()
                .resideOutsideOfPackage(ROOT + ".spi..")
                .should()
                .resideInAnyPackage(packagesOf(LAYERS))
                .check(CORE);
    }

    /** Three snapshots in the root package are plain values, made by the class that counts, and so is {@code CpuLimit}. {@code RpcResources} names a logger. */
    @Test
    void importsPointOnlyDownwards() {
        for (int i = 1; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packagesOf(LAYERS.subList(i, i + 1)))
                    .should()
                    .dependOnClassesThat(resideInAnyPackage(packagesOf(LAYERS.subList(0, i)))
                            .and(not(belongToAnyOf(
                                    MethodSnapshot.class,
                                    RouteSnapshot.class,
                                    JobSnapshot.class,
                                    CpuLimit.class,
                                    RpcResources.class))))
                    .check(CORE);
        }
    }

    @Test
    void theEngineAndItsPartsKnowRpcResourcesOnlyAsTheNameOfALogger() {
        assertThat(CORE.get(RpcResources.class).getDirectDependenciesToSelf())
                .filteredOn(use -> use.getOriginClass().getPackageName().contains(".internal"))
                .filteredOn(use -> !use.getOriginClass().isEquivalentTo(DefaultRpcResources.class))
                .allSatisfy(use -> assertThat(use.getDescription()).contains("references class object"));
        noClasses()
                .that()
                .belongToAnyOf(Engine.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(RpcResources.class, DefaultRpcResources.class)
                .check(CORE);
    }

    @Test
    void noPartKnowsTheEngine() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".grpc")
                .and()
                .doNotBelongToAnyOf(Engine.class, DefaultRpcResources.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Engine.class)
                .check(CORE);
    }

    /** Its code may use them, as a factory method does. */
    @Test
    void noSignatureOfTheApiOrTheSpiNamesAnInternalType() {
        assertThat(CORE)
                .filteredOn(type -> !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatExtracting(JavaClass::getMembers)
                .filteredOn(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .filteredOn(member -> member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal))
                .isEmpty();
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith(ROOT) && type.getPackageName().contains(".internal");
    }

    @Test
    void coreIsFreeOfSpringAndMicrometer() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "io.micrometer..")
                .check(CORE);
    }

    @Test
    void onlyTheWiringAndBatchingNameGrpcTypes() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT + ".grpc..", ROOT + ".batching.internal..", ROOT + ".compat..")
                .and()
                .doNotBelongToAnyOf(CallEnds.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.grpc..")
                .check(CORE);
    }
}
