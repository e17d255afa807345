package io.github.rpcresources.stacks.http;

import static io.github.rpcresources.stacks.http.WebApp.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;

@Tag("matrix")
@Timeout(120)
class HttpFloodTest {
    private static final int CLIENTS = 48;
    private static final int CRITICAL_CALLS = 100;

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void criticalRpcsGetThroughAFloodOfCostlyRequests(WebApplicationType type) {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        var flooding = new AtomicBoolean(true);
        Set<Integer> statuses = ConcurrentHashMap.newKeySet();
        try (var app = new WebApp(
                type,
                "management.endpoints.web.exposure.include=rpcresources",
                "rpc-resources.slots.limit=adaptive",
                "rpc-resources.slots.max-wait=1s",
                "rpc-resources.methods.checkout.match=" + InProcessRpc.NAME,
                "rpc-resources.methods.checkout.priority=critical")) {
            InProcessRpc rpc = app.context.getBean(InProcessRpc.class);
            assertThat(succeeds(rpc, Duration.ofSeconds(30))).isTrue();
            for (int i = 0; i < CLIENTS; i++) {
                clients.execute(() -> {
                    while (flooding.get()) {
                        statuses.add(app.status("/burn/50"));
                    }
                });
            }
            until(() -> assertThat(app.pool().arrivals()).isGreaterThan(CLIENTS));

            long succeeded = IntStream.range(0, CRITICAL_CALLS)
                    .filter(i -> succeeds(rpc, Duration.ofSeconds(1)))
                    .count();

            flooding.set(false);
            clients.shutdown();
            until(() -> assertThat(clients.isTerminated()).isTrue());
            app.awaitPool(0, 0);
            assertThat(succeeded).isGreaterThanOrEqualTo(CRITICAL_CALLS - 1);
            assertThat(statuses).contains(200).isSubsetOf(200, 503);
        } finally {
            flooding.set(false);
            clients.shutdownNow();
        }
    }

    private static boolean succeeds(InProcessRpc rpc, Duration deadline) {
        try {
            return rpc.call(deadline).equals("answered");
        } catch (StatusRuntimeException e) {
            return false;
        }
    }
}
