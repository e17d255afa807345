package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.testing.Loopback;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExecutorSetupRulesTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Executor bounded = new ThreadPoolExecutor(8, 8, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(10));

    private List<String> findingsAtStartup() {
        rpc.start();
        GrpcResources.of(rpc.resources).checkSettings(rpc.server);
        return rpc.resources.snapshot().advice().stream().map(Advice::finding).toList();
    }

    @Test
    void aDirectExecutorIsNamed() {
        rpc.settings.slots(slots -> slots.adaptiveLimit());
        rpc.serverSetup = server -> server.directExecutor();

        assertThat(findingsAtStartup()).singleElement().asString().contains("direct executor");
    }

    @Test
    void anExecutorThatRejectsBeforeThePoolWouldIsNamed() {
        rpc.settings.slots(slots -> slots.limit(4));
        rpc.serverSetup = server -> server.executor(bounded);

        assertThat(findingsAtStartup()).singleElement().asString().contains("only 18 tasks");
    }

    @Test
    void anExecutorWithAnUnboundedQueueIsFine() {
        rpc.settings.slots(slots -> slots.adaptiveLimit());
        rpc.serverSetup = server -> server.executor(Executors.newFixedThreadPool(8));

        assertThat(findingsAtStartup()).isEmpty();
    }

    @Test
    void withNoLimitNoExecutorIsAtFault() {
        rpc.serverSetup = server -> server.executor(bounded);

        assertThat(findingsAtStartup()).isEmpty();
    }
}
