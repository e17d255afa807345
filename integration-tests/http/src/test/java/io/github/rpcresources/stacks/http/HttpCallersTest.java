package io.github.rpcresources.stacks.http;

import static io.github.rpcresources.stacks.http.WebApp.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.http.HttpCallerResolver;
import io.github.rpcresources.autoconfigure.http.HttpPriorityResolver;
import io.github.rpcresources.cpu.CpuSnapshot.Caller;
import io.github.rpcresources.grpc.CallerResolver;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.CallerHeader;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;

/**
 * Callers, their shares and their caps, on both web stacks.
 *
 * <p>Covers {@code RequestResolvers} and {@code HttpRefusal}.
 */
@Timeout(120)
class HttpCallersTest {
    private static final String WITH_RESOLVERS = "spring.main.sources=" + Resolvers.class.getName();

    static class Resolvers {
        @Bean
        HttpCallerResolver users() {
            return (request, principal) -> {
                if (request.getURI().getPath().endsWith("/broken")) {
                    throw new IllegalStateException("expected");
                }
                return principal == null ? null : principal.getName();
            };
        }

        @Bean
        HttpPriorityResolver membersFirst() {
            return (request, principal, configured) -> principal == null ? configured : Priority.HIGH;
        }
    }

    static class RpcResolverOnly {
        @Bean
        CallerResolver tenants() {
            return (call, headers) -> "acme";
        }
    }

    private static HttpRequest.Builder from(WebApp app, String caller, String path) {
        return app.request(path).header("X-Caller", caller);
    }

    @Tag("matrix")
    @ParameterizedTest
    @CsvSource({"SERVLET, false", "SERVLET, true", "REACTIVE, false", "REACTIVE, true"})
    void withAdmissionOffCallersStillHaveARowEach(WebApplicationType type, boolean byResolver) {
        try (var app = new WebApp(
                type,
                "rpc-resources.http.admission=false",
                byResolver ? WITH_RESOLVERS : "rpc-resources.cpu.caller-header=x-caller")) {
            String signIn =
                    "Basic " + Base64.getEncoder().encodeToString("ops:secret".getBytes(StandardCharsets.UTF_8));

            assertThat(app.send(from(app, "acme", "/secure/me").header("Authorization", signIn))
                            .join()
                            .body())
                    .isEqualTo("ops");

            WebApp.until(() -> assertThat(app.resources.snapshot().cpu().callers())
                    .extracting("name", "calls")
                    .contains(tuple(byResolver ? "ops" : "acme", 1L)));
        }
    }

    @ParameterizedTest
    @CsvSource({"SERVLET, false", "SERVLET, true", "REACTIVE, false", "REACTIVE, true"})
    void aCallerPastItsCapGetsA429AndActuatorIsUnderNone(WebApplicationType type, boolean admission) {
        try (var app = new WebApp(
                type,
                "rpc-resources.http.admission=" + admission,
                "rpc-resources.cpu.caller-header=x-caller",
                "rpc-resources.callers.rest.match=other",
                "rpc-resources.callers.rest.calls-per-second=0.001",
                "rpc-resources.callers.gold.match=Рога")) {
            assertThat(app.send(from(app, "acme", "/echo/first")).join().statusCode())
                    .isEqualTo(200);
            // Only then is the first request's route known.
            until(() -> assertThat(app.resources.snapshot().cpu().callers())
                    .extracting(Caller::calls)
                    .contains(1L));

            HttpResponse<String> refused = app.get("/echo/second").join();

            assertThat(refused.statusCode()).isEqualTo(429);
            assertThat(refused.headers().firstValueAsLong("Retry-After").orElseThrow())
                    .isBetween(900L, 1000L);
            assertThat(refused.body()).startsWith("The caller is over its calls-per-second. Retry in ");
            assertThat(app.status("/actuator/health")).isEqualTo(200);
            assertThat(app.send(from(app, CallerHeader.encode("Рога"), "/echo/third"))
                            .join()
                            .statusCode())
                    .isEqualTo(200);
            assertThat(app.gates.reached).containsExactly("first", "third");
            until(() -> assertThat(app.resources.snapshot().routes())
                    .extracting(RouteSnapshot::name, RouteSnapshot::rejected, RouteSnapshot::failed)
                    .contains(tuple("GET /echo/{name}", 1L, 0L)));
            app.awaitPool(0, 0);
        }
    }

    /** On Spring MVC it is the threads for waiters that run out, and on WebFlux the queue's places. */
    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void quietCallerGetsInAndAheadThoughAnotherHasTakenEveryPlace(WebApplicationType type) {
        try (var app = new WebApp(
                type,
                "server.tomcat.threads.max=12",
                "rpc-resources.slots.queue-capacity=" + (type == WebApplicationType.SERVLET ? 1000 : 6),
                "rpc-resources.slots.fair-share=true",
                "rpc-resources.cpu.caller-header=x-caller",
                "rpc-resources.callers.bulk.match=noisy",
                "rpc-resources.callers.bulk.weight=0.5")) {
            var unused = app.hold("first");
            List<CompletableFuture<HttpResponse<String>>> noisy = Stream.generate(
                            () -> app.queue(from(app, "noisy", "/echo/noisy")))
                    .limit(6)
                    .toList();

            var quiet = app.send(from(app, "quiet", "/echo/quiet"));
            until(() -> assertThat(app.pool().rejected()).isOne());
            app.gates.open("first");

            assertThat(quiet.join().statusCode()).isEqualTo(200);
            assertThat(noisy.stream().map(response -> response.join().statusCode()))
                    .containsOnlyOnce(503);
            assertThat(app.gates.reached.indexOf("quiet")).isLessThanOrEqualTo(2);
            until(() -> assertThat(app.resources.snapshot().cpu().callers())
                    .extracting(Caller::name, Caller::calls, Caller::rejected)
                    .containsExactlyInAnyOrder(tuple("noisy", 6L, 1L), tuple("quiet", 1L, 0L), tuple("other", 1L, 0L)));
            assertThat(app.get("/actuator/rpcresources/cpu").join().body())
                    .contains("\"weight\":0.5", "\"rejected\":1", "\"waitMicros\":{");
            assertThat(app.resources.snapshot().advice())
                    .extracting(Advice::subject)
                    .containsExactly("pool grpc");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void resolversSeeThePrincipalAndOverruleTheHeader(WebApplicationType type) {
        try (var app = new WebApp(type, WITH_RESOLVERS, "rpc-resources.cpu.caller-header=x-caller")) {
            String credentials = Base64.getEncoder().encodeToString("ops:secret".getBytes(StandardCharsets.UTF_8));
            var unused = app.hold("first");
            var waiters = Stream.of(
                            from(app, "ops", "/echo/impostor"),
                            from(app, "ops", "/echo/broken"),
                            app.request("/secure/echo/member").header("Authorization", "Basic " + credentials))
                    .map(app::queue)
                    .toList();

            app.gates.open("first");

            assertThat(waiters).allMatch(response -> response.join().statusCode() == 200);
            assertThat(app.gates.reached).containsExactly("first", "member", "impostor", "broken");
            until(() -> assertThat(app.resources.snapshot().cpu().callers())
                    .extracting(Caller::name, Caller::calls)
                    .containsExactly(tuple("ops", 1L), tuple("other", 3L)));
        }
    }

    @Test
    void adviceSaysThatRequestsHaveNoNamesWhenOnlyRpcsDo() {
        try (var app = new WebApp(
                WebApplicationType.SERVLET,
                "spring.main.sources=" + RpcResolverOnly.class.getName(),
                "rpc-resources.slots.fair-share=true")) {
            assertThat(app.resources.snapshot().advice())
                    .extracting(Advice::finding)
                    .anyMatch(finding -> finding.contains("callers of HTTP requests"));
        }
    }

    @Test
    void adviceNamesResolversThatNothingAsks() {
        try (var app = new WebApp(WebApplicationType.SERVLET, WITH_RESOLVERS, "rpc-resources.http.admission=false")) {
            assertThat(app.resources.snapshot().advice())
                    .extracting(Advice::finding)
                    .anyMatch(finding -> finding.contains("nothing asks the app's HttpPriorityResolver"));
        }
    }

    @Test
    void adviceSaysThatCapsDoNotHoldForRequestsThatAreNotMeasured() {
        try (var app = new WebApp(
                WebApplicationType.SERVLET,
                WITH_RESOLVERS,
                "rpc-resources.http.admission=false",
                "rpc-resources.http.enabled=false",
                "rpc-resources.callers.free.match=acme",
                "rpc-resources.callers.free.calls-per-second=5")) {
            assertThat(app.resources.snapshot().advice())
                    .filteredOn(advice -> advice.subject().equals("rpc-resources.http.enabled"))
                    .singleElement()
                    .asString()
                    .contains("caps do not hold for HTTP");
        }
    }
}
