package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.jayway.jsonpath.JsonPath;
import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.test.Costs;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;

/**
 * What requests cost, on both web stacks, in an app that has switched nothing on but the admin endpoint.
 *
 * <p>Covers {@code HttpAccounting}, {@code HttpFailures} and {@code ProfileRequests}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RoutesContract {
    private static final String PROFILE = "/actuator/rpcresourcesadmin/profile";

    private final WebApplicationType type;
    WebApp app;

    RoutesContract(WebApplicationType type) {
        this.type = type;
    }

    @BeforeAll
    void start() {
        app = new WebApp(
                type,
                "test.catch-all=true",
                "rpc-resources.http.admission=false",
                "rpc-resources.slots.limit=unlimited",
                "management.endpoints.web.exposure.include=*",
                "management.endpoint.rpcresourcesadmin.access=read-only");
    }

    @AfterAll
    void stop() {
        app.close();
    }

    void assertBilled(String method, String kind) {
        Runnable request = () -> {
            HttpRequest.Builder builder = app.request("/cost/" + kind + "/" + System.nanoTime())
                    .method(
                            method,
                            method.equals("GET")
                                    ? BodyPublishers.noBody()
                                    : BodyPublishers.ofString("x".repeat(100_000)));
            assertThat(app.send(builder).join().statusCode()).isEqualTo(200);
        };
        Costs.measure(app.resources, request::run);

        Costs costs = Costs.measure(app.resources, request::run);

        assertThat(costs.of(method + " /cost/" + kind + "/{id}"))
                .hadCalls(1)
                .usedCpuAtLeast(Duration.ofMillis(199))
                .usedCpuAtMost(Duration.ofMillis(390));
    }

    @ParameterizedTest
    @CsvSource({
        "GET, plain",
        "POST, body",
        "GET, hop",
        "GET, outgoing",
        "GET, future",
        "GET, task",
        "GET, stream",
        "GET, array"
    })
    void workIsBilledToTheRoutesPatternWhereverItRuns(String method, String kind) {
        assertBilled(method, kind);
    }

    @Test
    void routesDivideTheUnattributedPartAndTheirTasksStayUnderTasks() {
        CpuSnapshot before = app.resources.snapshot().cpu();
        Costs.measure(app.resources, () -> app.status("/cost/task/1"));
        CpuSnapshot after = app.resources.snapshot().cpu();

        assertThat(after.taskSeconds() - before.taskSeconds()).isBetween(0.199, 0.3);
        assertThat(after.methodSeconds()).isZero();
        assertThat(after.routeSeconds()
                        + after.threads().stream()
                                .mapToDouble(CpuSnapshot.ThreadPool::cpuSeconds)
                                .sum()
                        + after.unexplainedSeconds())
                .isCloseTo(after.unattributedSeconds(), within(1e-6));
        assertThat(app.resources.snapshot().routes().stream()
                        .mapToDouble(RouteSnapshot::cpuSeconds)
                        .sum())
                .isCloseTo(after.routeSeconds() + after.taskSeconds(), within(0.05));
    }

    @Test
    void inventedPathsAndMethodsMakeNoRows() {
        Costs costs = Costs.measure(app.resources, () -> {
            for (int i = 0; i < 20; i++) {
                app.status("/invented/" + i);
                app.send(app.request("/echo/" + i).method("INVENTED" + i, BodyPublishers.noBody()))
                        .join();
            }
            assertThat(app.status("/secure/me")).isEqualTo(401);
        });

        assertThat(app.resources.snapshot().routes())
                .extracting(RouteSnapshot::name)
                .noneMatch(name -> name.toLowerCase(Locale.ROOT).contains("invented"));
        assertThat(costs.of("unmatched").calls()).isPositive();
    }

    @Test
    void aRouteIsInTheHandleTheEndpointAndTheMeters() {
        Costs.measure(
                app.resources,
                () -> assertThat(app.get("/whoami/7").join().body()).isEqualTo("GET /whoami/{id}"));

        List<Integer> calls = JsonPath.read(
                app.get("/actuator/rpcresources/routes").join().body(),
                "$.routes[?(@.name == 'GET /whoami/{id}')].calls");
        assertThat(calls).containsExactly(1);
        assertThat(app.context
                        .getBean(MeterRegistry.class)
                        .get("rpc.resources.route.cpu")
                        .tags("http.request.method", "GET", "http.route", "/whoami/{id}")
                        .functionCounter()
                        .count())
                .isPositive();
    }

    @Test
    @Tag("admin")
    void aRoutesProfileComesAsJsonOrAsCollapsedStacks() {
        app.status("/compute");
        String query = PROFILE + "?seconds=1&route=GET%20/compute";

        String json = whileComputing(app.get(query));
        String text = whileComputing(app.send(app.request(query).header("Accept", "text/plain")));

        assertThat(JsonPath.<List<String>>read(json, "$.stacks[*].owner"))
                .isNotEmpty()
                .containsOnly("GET /compute");
        assertThat(JsonPath.<List<String>>read(json, "$.stacks[*].frames[*]"))
                .anyMatch(frame -> frame.matches(".*CostlyHandlers.compute:\\d+"));
        assertThat(text.lines()).isNotEmpty().allMatch(line -> line.matches("GET /compute;.+ \\d+"));
    }

    RouteSnapshot route(String name) {
        return app.resources.snapshot().routes().stream()
                .filter(route -> route.name().equals(name))
                .findFirst()
                .orElseThrow(AssertionError::new);
    }

    @ParameterizedTest
    @CsvSource({
        "/throw, /throw, 500",
        "/fail-later, /fail-later, 500",
        "/burn/lots, /burn/{millis}, 400",
        "/gone, /gone, 410"
    })
    void aFailureCountsUnderTheStatusThatItsClientGotAndOnlyTheServersIsAFinding(
            String path, String pattern, int status) {
        assertThat(app.status(path)).isEqualTo(status);

        WebApp.until(() -> assertThat(route("GET " + pattern).failedByStatus()).isEqualTo(Map.of("" + status, 1L)));
        assertThat(route("GET " + pattern).durationMicros().count()).isOne();
        // Routes that fail share one entry, which is led by whichever took longer.
        assertThat(app.resources.snapshot().advice().stream()
                        .filter(advice -> advice.finding().contains("failed"))
                        .flatMap(advice -> Stream.concat(Stream.of(advice.subject()), advice.alsoAbout().stream()))
                        .anyMatch(("GET " + pattern)::equals))
                .isEqualTo(status >= 500);
    }

    @Tag("matrix")
    @ParameterizedTest
    @CsvSource({"/brief/echo/done, GET /{section}/echo/{name}", "/hold/done, GET /hold/{name}"})
    void noRequestFailsForAClientThatLeavesAsSoonAsItHasItsAnswer(String path, String name) throws IOException {
        int requests = 300;
        app.gates.open("done");

        for (int i = 0; i < requests; i++) {
            try (Socket socket = app.connect(path)) {
                WebApp.readUntil(socket, "\r\n\r\ndone");
            }
        }

        WebApp.until(() -> assertThat(route(name).durationMicros().count()).isEqualTo(requests));
        assertThat(route(name).failedByStatus()).isEmpty();
    }

    @Test
    void aClientThatLeavesAStreamIsNoFaultOfTheServers() throws IOException {
        try (Socket socket = app.connect("/ticks")) {
            WebApp.readUntil(socket, "data:");
            socket.setSoLinger(true, 0);
        }

        WebApp.until(
                () -> assertThat(route("GET /ticks").durationMicros().count()).isOne());
        assertThat(route("GET /ticks").failedByStatus().keySet()).isSubsetOf("cancelled");
    }

    @Test
    @Tag("admin")
    void aWallProfileShowsWhereARequestWaitsOnWhicheverThread() {
        var waiting = app.get("/blocks-on-a-scheduler/wall");
        try {
            WebApp.until(
                    () -> assertThat(route("GET /blocks-on-a-scheduler/{name}").time())
                            .isNotEmpty());

            String json = app.get(PROFILE + "?seconds=1&mode=%20Wall").join().body();

            assertThat(JsonPath.<List<String>>read(json, "$.stacks[?(@.kind == 'other')].frames[*]"))
                    .anyMatch(frame -> frame.contains("SharedHandlers.lambda$blocksOnAScheduler"));
            assertThat(json).doesNotContain("WallSampler");
        } finally {
            app.gates.openAll();
            waiting.join();
            app.gates.clear();
        }
    }

    private String whileComputing(CompletableFuture<HttpResponse<String>> profile) {
        while (!profile.isDone()) {
            app.status("/compute");
        }
        return profile.join().body();
    }

    @ParameterizedTest
    @CsvSource({
        "seconds=61, at most 60 seconds",
        "seconds=-1, more than 0",
        "seconds=ten, must be a whole number",
        "seconds=9999999999999999999999, must be a whole number",
        "method=Cart/Get, is named 'Cart/Get'",
        "mode=heap, must be cpu or wall",
        "method=a&group=b, only one of"
    })
    @Tag("admin")
    void aBadRequestForAProfileNamesTheCause(String query, String cause) {
        HttpResponse<String> answer = app.get(PROFILE + "?" + query).join();

        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(JsonPath.<String>read(answer.body(), "$.error")).contains(cause);
    }
}
