package io.github.rpcresources.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.metrics.Distribution;
import io.grpc.ServerCall;
import java.io.File;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class RpcResourcesRuntimeHintsTest {
    private final RuntimeHints hints = new RuntimeHints();

    @BeforeEach
    void loadTheRegistrarAsSpringWould() {
        AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
                .filter(RpcResourcesRuntimeHints.class::isInstance)
                .forEach(registrar -> registrar.registerHints(hints, null));
    }

    @Test
    void theEndpointCanReadNestedSnapshots() {
        assertThat(hints)
                .matches(reflection()
                        .onMethod(CpuSnapshot.Caller.class, "cpuSeconds")
                        .invoke())
                .matches(reflection().onMethod(Distribution.class, "p99").invoke())
                .matches(reflection()
                        .onMethod(ExecutorSnapshot.Group.class, "overruns")
                        .invoke());
    }

    @Test
    void privateFieldsOfSpringCanBeRead() {
        assertThat(hints).matches(reflection().onField(ThreadPoolTaskExecutor.class, "taskDecorator"));
    }

    @Test
    void callbacksOfANewerGrpcCanBeForwarded() {
        assertThat(hints)
                .matches(reflection()
                        .onType(ServerCall.Listener.class)
                        .withMemberCategory(MemberCategory.INVOKE_PUBLIC_METHODS));
    }

    @Test
    void everyPartOfThePageIsIncluded() {
        String folder = "io/github/rpcresources/autoconfigure/endpoint/page/";

        assertThat(new File("target/classes", folder).list())
                .contains("page.html", "uPlot.iife.min.js", "uPlot.LICENSE")
                .allMatch(name -> resource().forResource(folder + name).test(hints));
    }
}
