package io.github.rpcresources.stacks.http;

import static io.github.rpcresources.stacks.http.WebApp.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;

/** Requests that wait for a servlet container's threads, or for carriers. It also covers {@code ContainerThreadsCheck}. */
@Tag("matrix")
@Timeout(120)
class ContainerThreadsTest {
    private static final int THREADS = 12;

    private static WebApp withFewThreads(String limit) {
        return new WebApp(
                WebApplicationType.SERVLET,
                "server.tomcat.threads.max=" + THREADS,
                "server.jetty.threads.max=" + THREADS,
                "rpc-resources.slots.limit=" + limit);
    }

    private static List<CompletableFuture<HttpResponse<String>>> send(WebApp app, int times, String path) {
        return Stream.generate(() -> app.get(path)).limit(times).toList();
    }

    private static List<String> findings(WebApp app) {
        return app.resources.snapshot().advice().stream().map(Advice::finding).toList();
    }

    @Test
    void requestsThatWaitForAThreadAreCountedAndNamed() {
        try (var app = withFewThreads("unlimited")) {
            assertThat(app.status("/echo/first")).isEqualTo(200);

            var responses = send(app, 60, "/blocks/all");

            until(() -> assertThat(app.pool().waitingForThread()).isGreaterThanOrEqualTo(60 - THREADS));
            until(() -> assertThat(findings(app)).anyMatch(finding -> finding.contains("for a thread")));
            app.gates.open("all");
            assertThat(responses).allMatch(response -> response.join().statusCode() == 200);
            until(() -> assertThat(app.pool().depth().max()).isGreaterThanOrEqualTo(60 - THREADS));
            until(() -> assertThat(app.pool().waitingForThread()).isZero());
        }
    }

    @Test
    void aLimitThatLeavesNoThreadFreeIsNamed() {
        try (var app = withFewThreads("adaptive")) {
            assertThat(findings(app)).anyMatch(finding -> finding.contains(THREADS + " threads"));

            app.changeSlots(slots -> slots.limit(THREADS / 2));
            until(() -> assertThat(findings(app)).anyMatch(finding -> finding.contains("limit is " + THREADS / 2)));

            app.changeSlots(slots -> slots.limit(2));
            until(() -> assertThat(findings(app)).noneMatch(finding -> finding.contains(THREADS + " threads")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"4", "adaptive"})
    @EnabledForJreRange(min = JRE.JAVA_21)
    void onVirtualThreadsCriticalRequestsAndHealthChecksOvertakeABacklog(String limit) {
        int backlog = 150;
        int millis = 15 * Runtime.getRuntime().availableProcessors();
        try (var app = new WebApp(
                WebApplicationType.SERVLET,
                "spring.threads.virtual.enabled=true",
                "rpc-resources.slots.limit=" + limit,
                "rpc-resources.routes.urgent.match=/echo/urgent",
                "rpc-resources.routes.urgent.priority=critical")) {
            for (String path : List.of("/echo/urgent", "/actuator/health", "/spins/1")) {
                assertThat(app.status(path)).isEqualTo(200);
            }
            assertThat(app.get("/thread").join().body()).startsWith("VirtualThread");
            assertThat(findings(app)).noneMatch(finding -> finding.contains("reads its sockets"));
            var responses = send(app, backlog, "/spins/" + millis);
            until(() -> assertThat(app.pool().waiting()).isGreaterThan(backlog / 3));

            assertThat(app.status("/echo/urgent")).isEqualTo(200);
            assertThat(app.status("/actuator/health")).isEqualTo(200);

            assertThat(app.pool().waiting()).isPositive();
            assertThat(responses)
                    .allMatch(response ->
                            List.of(200, 503).contains(response.join().statusCode()));
            app.awaitPool(0, 0);
        }
    }
}
