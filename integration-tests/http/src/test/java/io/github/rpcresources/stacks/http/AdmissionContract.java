package io.github.rpcresources.stacks.http;

import static io.github.rpcresources.stacks.http.SharedHandlers.SHOP;
import static io.github.rpcresources.stacks.http.WebApp.readUntil;
import static io.github.rpcresources.stacks.http.WebApp.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.test.Costs;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;

/**
 * What holds on both web stacks. After each test, no slot may be left in use.
 *
 * <p>Covers {@code HttpAdmission}, {@code HeldSlot}, {@code IdleRequests}, {@code RouteTable}, {@code ActuatorRequests}
 * and {@code HealthGroupPaths}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
abstract class AdmissionContract {
    private final WebApplicationType type;
    WebApp app;

    AdmissionContract(WebApplicationType type) {
        this.type = type;
    }

    @BeforeAll
    void start() {
        app = new WebApp(
                type,
                "server.tomcat.threads.max=12",
                "server.jetty.threads.max=12",
                "server.undertow.threads.worker=12",
                "management.endpoint.health.probes.enabled=true",
                "management.endpoint.health.probes.add-additional-paths=true",
                "management.endpoint.health.group.up.include=ping",
                "management.endpoint.health.group.up.additional-path=server:up",
                "rpc-resources.http.priority-header=X-Priority",
                "rpc-resources.slots.priority-header=x-rpc-priority",
                "rpc-resources.cpu.caller-header=x-tenant-name",
                "rpc-resources.callers.peace.match=Мир",
                "rpc-resources.callers.peace.weight=3",
                "rpc-resources.callers.ivan.match=Иван",
                "rpc-resources.callers.ivan.weight=2",
                "rpc-resources.routes.urgent.match=/urgent/**",
                "rpc-resources.routes.urgent.priority=critical",
                "rpc-resources.routes.pay.match=POST /pay",
                "rpc-resources.routes.pay.priority=critical",
                "rpc-resources.routes.reports.match=get reports/**",
                "rpc-resources.routes.reports.priority=low",
                "rpc-resources.routes.reports.limit=1",
                "rpc-resources.routes.narrow.match=/narrow/**",
                "rpc-resources.routes.narrow.limit=1",
                "rpc-resources.routes.free.match=/free/**",
                "rpc-resources.routes.free.slot=none",
                "rpc-resources.slots.propagate-priority=x-priority",
                "rpc-resources.routes.exempt.match=/exempt/**",
                "rpc-resources.routes.exempt.slot=none",
                "rpc-resources.routes.exempt.priority=high",
                "rpc-resources.routes.kept.match=/kept/**",
                "rpc-resources.routes.kept.slot=until-closed");
    }

    @AfterEach
    void leavesNoSlotBehind() {
        app.reset();
    }

    @AfterAll
    void stop() {
        app.close();
    }

    @ParameterizedTest
    @CsvSource({"urgent,critical", "reports,low", "other,none", "exempt,high"})
    void rpcsThatARequestMakesCarryItsPriority(String section, String priority) {
        assertThat(app.get("/" + section + "/priority-sent").join().body()).isEqualTo(priority);
    }

    @Test
    void asyncRequestHoldsItsSlotUntilItEnds() {
        var first = app.hold("first");
        var second = app.queue(app.request("/echo/second"));
        assertThat(app.gates.reached).containsExactly("first");

        app.gates.open("first");

        assertThat(first.join().body()).isEqualTo("first");
        assertThat(second.join().body()).isEqualTo("second");
    }

    @Test
    void waitersGoByTheirRouteUnlessTheHeaderNamesAPriority() {
        var unused = app.hold("first");
        var waiters = Stream.of(
                        app.request("/reports/echo/low"),
                        app.request("/echo/normal").header("x-priority", "nonsense"),
                        app.request("/reports/echo/high").header("x-priority", "HIGH"),
                        app.request("/urgent/echo/critical"))
                .map(app::queue)
                .toList();

        app.gates.open("first");

        waiters.forEach(CompletableFuture::join);
        assertThat(app.gates.reached).containsExactly("first", "critical", "high", "normal", "low");
    }

    @Test
    void thePriorityHeaderOfRpcsMeansNothingOnARequest() {
        var request = app.request("/other/priority-sent").header("x-rpc-priority", "critical");

        assertThat(app.send(request).join().body()).isEqualTo("none");
    }

    @Test
    void refusalIsA503ThatSaysWhenToRetryAndWhy() {
        app.saturate("/hold/first");

        HttpResponse<String> refused = app.get("/echo/second").join();

        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.headers().firstValue("Retry-After")).contains("5");
        assertThat(refused.body()).contains("queue-full");
        assertThat(app.gates.reached).containsExactly("first");
    }

    @Test
    void waitEndsAtTheMaxWait() {
        app.changeSlots(slots -> slots.maxWait(Duration.ofMillis(20)));
        var unused = app.hold("first");

        HttpResponse<String> refused = app.get("/echo/second").join();

        assertThat(refused.body()).contains("max-wait");
        assertThat(refused.headers().firstValue("Retry-After")).contains("1");
    }

    @Test
    void routeAtItsLimitHoldsUpNoOther() {
        app.changeSlots(slots -> slots.limit(4));
        var unused = app.get("/reports/hold/first");
        app.awaitPool(1, 0);
        var second = app.queue(app.request("/reports/echo/second"));

        assertThat(app.status("/echo/other")).isEqualTo(200);

        app.gates.open("first");
        assertThat(second.join().statusCode()).isEqualTo(200);
    }

    @Test
    void requestsAndRpcsShareThePool() {
        app.saturate("/hold/first");

        assertThatThrownBy(() -> app.context.getBean(InProcessRpc.class).call(Duration.ofSeconds(10)))
                .hasMessageContaining("RESOURCE_EXHAUSTED");
    }

    @Test
    void securityComesFirstAndAWaiterKeepsItsPrincipal() {
        var unused = app.hold("first");
        assertThat(app.status("/secure/me")).isEqualTo(401);
        String login = Base64.getEncoder().encodeToString("ops:secret".getBytes(StandardCharsets.UTF_8));
        var me = app.queue(app.request("/secure/me").header("Authorization", "Basic " + login));

        app.gates.open("first");

        assertThat(me.join().body()).isEqualTo("ops");
    }

    @Test
    void actuatorAndExemptRoutesTakeNoSlot() {
        app.saturate("/hold/first");

        assertThat(List.of(
                        "/actuator",
                        "/actuator/health/liveness",
                        "/actuator/rpcresources/cpu",
                        "/actuator/health",
                        "/actuator/rpcresources",
                        "/livez",
                        "/up",
                        "/free/echo/x"))
                .allSatisfy(path -> assertThat(app.status(path)).as(path).isEqualTo(200));
        assertThat(List.of("/actuators/echo/x", "/actuator/echo/x", "/livez/echo/x"))
                .allSatisfy(path -> assertThat(app.status(path)).as(path).isEqualTo(503));
    }

    HttpRequest.Builder preflight(String path) {
        return app.request(path)
                .header("Origin", SHOP)
                .header("Access-Control-Request-Method", "POST")
                .method("OPTIONS", BodyPublishers.noBody());
    }

    private HttpResponse<String> postFrom(String origin, String path) {
        return app.send(app.request(path).header("Origin", origin).POST(BodyPublishers.noBody()))
                .join();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/checkout", "/registered/echo/x"})
    void preflightThatSpringAnswersTakesNoSlot(String path) {
        app.saturate("/hold/first");

        HttpResponse<String> answer = app.send(preflight(path)).join();

        assertThat(answer.statusCode()).isEqualTo(200);
        assertThat(answer.headers().allValues("Access-Control-Allow-Origin")).containsExactly(SHOP);
        assertThat(app.gates.reached).containsExactly("first");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/checkout", "/registered/echo/x", "/filtered/echo/x"})
    void browserOnAnAllowedOriginCanReadARefusal(String path) {
        app.saturate("/hold/first");

        HttpResponse<String> refused = postFrom(SHOP, path);

        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.headers().allValues("Access-Control-Allow-Origin")).containsExactly(SHOP);
        assertThat(refused.headers().allValues("Access-Control-Expose-Headers")).contains("Retry-After");
        assertThat(app.gates.reached).containsExactly("first");
    }

    @ParameterizedTest
    @CsvSource({
        "https://other.example, /checkout",
        "https://shop.example, /echo/x",
        "https://shop.example, /throw",
        "::, /checkout"
    })
    void refusalAllowsNoOriginThatTheAppDoesNot(String origin, String path) {
        app.saturate("/hold/first");

        HttpResponse<String> refused = postFrom(origin, path);

        assertThat(refused.statusCode()).isIn(403, 503);
        assertThat(refused.headers().allValues("Access-Control-Allow-Origin")).isEmpty();
    }

    @Test
    void requestThatOnlyResemblesAPreflightTakesASlot() {
        app.saturate("/hold/first");

        assertThat(List.of(
                        preflight("/registered/echo/x").POST(BodyPublishers.noBody()),
                        app.request("/echo/x").header("Origin", SHOP).method("OPTIONS", BodyPublishers.noBody())))
                .allMatch(request -> app.send(request).join().statusCode() == 503);
    }

    private void callAs(String name, Charset encoding) throws IOException {
        String bytes = new String(name.getBytes(encoding), StandardCharsets.ISO_8859_1);
        try (Socket socket = app.connect("/whoami/1", "X-Tenant-Name: " + bytes, "Connection: close")) {
            assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
        }
    }

    @Test
    void callersNamedInUtf8OrLatin1ShowAsThemselvesAndNoTwoAreMerged() throws IOException {
        for (String name : List.of("Мир", "Пир", "東京", "Müller")) {
            callAs(name, StandardCharsets.UTF_8);
        }
        callAs("Jäger", StandardCharsets.ISO_8859_1);
        callAs("Jöger", StandardCharsets.ISO_8859_1);

        until(() -> {
            List<CpuSnapshot.Caller> callers = app.resources.snapshot().cpu().callers();
            assertThat(callers)
                    .extracting(CpuSnapshot.Caller::name, CpuSnapshot.Caller::calls, CpuSnapshot.Caller::weight)
                    .contains(
                            tuple("Мир", 1L, 3.0),
                            tuple("Пир", 1L, 1.0),
                            tuple("東京", 1L, 1.0),
                            tuple("Müller", 1L, 1.0),
                            tuple("Jäger", 1L, 1.0),
                            tuple("Jöger", 1L, 1.0));
        });
    }

    @Test
    void dryRunOnlyCounts() {
        app.changeSlots(slots -> slots.enforce(false).queueCapacity(0));
        long before = app.pool().wouldReject();
        var unused = app.hold("first");

        assertThat(app.status("/echo/second")).isEqualTo(200);
        assertThat(app.pool().wouldReject()).isEqualTo(before + 1);
    }

    @Test
    void streamGivesItsSlotBackOnceCommitted() throws IOException {
        try (Socket stream = app.connect("/events/last")) {
            readUntil(stream, "first");
            app.awaitPool(0, 0);

            app.gates.open("last");
            readUntil(stream, "last");
        }
    }

    void neverTakeIdleSlots() {
        app.changeSlots(slots -> slots.abandonAfter(Duration.ofHours(1)));
    }

    void takeIdleSlotsSoon(int limit) {
        app.changeSlots(slots -> slots.limit(limit).abandonAfter(Duration.ofMillis(100)));
    }

    /** Returns once a long poll that starts now has lost its slot, which any older idle request has then too. */
    void outwaitALongPoll(int slotsInUse) {
        String name = "poll" + app.gates.reached.size();
        var unused = app.hold(name);
        app.awaitPool(slotsInUse, 0);
    }

    void assertIdleStreamHoldsNoSlot(HttpRequest.Builder request) {
        neverTakeIdleSlots();
        var stream = app.send(request);
        until(() -> assertThat(app.gates.reached).contains("idle"));

        assertThat(app.status("/echo/other")).isEqualTo(200);

        app.gates.open("idle");
        assertThat(stream.join().body()).contains("idle");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/idle/events", "/idle/text", "/idle/lines"})
    void streamWithNoFirstEventHoldsNoSlot(String path) {
        assertIdleStreamHoldsNoSlot(app.request(path));
    }

    @Test
    void streamThatAnswersABodyHoldsNoSlot() {
        assertIdleStreamHoldsNoSlot(app.request("/idle/events").POST(BodyPublishers.ofString("x".repeat(100_000))));
    }

    /** Takes a request that waits at a gate. An idle stream that starts later loses its slot, and this request does not. */
    void assertOutlastsAnIdleStream(HttpRequest.Builder request) {
        app.changeSlots(slots -> slots.limit(2).abandonAfter(Duration.ofHours(1)));
        var kept = app.send(request);
        until(() -> assertThat(app.gates.reached).isNotEmpty());
        var idle = app.get("/idle/events");
        until(() -> assertThat(app.gates.reached).contains("idle"));

        app.awaitPool(1, 0);
        assertThat(app.status("/echo/other")).isEqualTo(200);
        app.gates.open("idle");
        assertThat(idle.join().body()).contains("idle");
        app.awaitPool(1, 0);

        app.gates.openAll();
        kept.join();
    }

    @ParameterizedTest
    @CsvSource({"/report/many, application/x-ndjson", "/report/many, text/event-stream", "/report/text, text/plain"})
    void streamKeepsItsSlotWhileAThreadWorksOnItsFirstEvent(String path, String accepted) {
        assertOutlastsAnIdleStream(app.request(path).header("Accept", accepted));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/report/one", "/awaited/mono", "/awaited/future", "/awaited/entity"})
    void singleValueIsNoStreamWhateverTheClientAccepts(String path) {
        assertOutlastsAnIdleStream(app.request(path).header("Accept", "text/event-stream"));
    }

    @Test
    void streamWhoseThreadIsBlockedForItsFirstEventGivesItsSlotBackInTheEnd() {
        takeIdleSlotsSoon(1);
        var stream = app.send(app.request("/report/many").header("Accept", "text/event-stream"));
        until(() -> assertThat(app.gates.reached).isNotEmpty());

        assertThat(app.status("/echo/other")).isEqualTo(200);

        app.gates.openAll();
        assertThat(stream.join().statusCode()).isEqualTo(200);
    }

    @Test
    void fluxThatIsOneAnswerHoldsItsSlot() {
        neverTakeIdleSlots();
        var query = app.get("/query/first");
        until(() -> assertThat(app.gates.reached).contains("first"));
        var second = app.queue(app.request("/echo/second"));

        app.gates.open("first");

        assertThat(query.join().body()).contains("first");
        assertThat(second.join().body()).isEqualTo("second");
    }

    @Test
    void longPollGivesItsSlotBackAndIsStillAnswered() {
        takeIdleSlotsSoon(1);
        var poll = app.hold("poll");

        assertThat(app.status("/echo/other")).isEqualTo(200);

        app.gates.open("poll");
        assertThat(poll.join().body()).isEqualTo("poll");
    }

    /** Takes a request that waits at a gate. */
    void assertKeepsItsSlot(HttpRequest.Builder request) {
        takeIdleSlotsSoon(2);
        var kept = app.send(request);
        until(() -> assertThat(app.gates.reached).isNotEmpty());

        outwaitALongPoll(1);
        outwaitALongPoll(1);

        app.gates.openAll();
        assertThat(kept.join().statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/blocks-on-a-scheduler/first", "/blocks-in-task/first"})
    void workThatIsFollowedToAnotherThreadKeepsTheSlot(String path) {
        assertKeepsItsSlot(app.request(path));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/kept/hold/first", "/kept/idle/events"})
    void untilClosedKeepsTheSlotOfAnIdleRequest(String path) {
        assertKeepsItsSlot(app.request(path));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "text | text/plain | slow",
                "json | application/json | {\"text\":\"slow\"}",
                "form | application/x-www-form-urlencoded | text=slow",
                "form | multipart/form-data; boundary=b | --b~Content-Disposition: form-data; name=\"text\"~~slow~--b--~"
            })
    void slowUploadGivesItsSlotBackAndWaitsForOneOnceItHasArrived(String kind, String type, String lines)
            throws IOException {
        String body = lines.replace("~", "\r\n");

        assertWaitsForASlotAgain(
                kind, type, "Content-Length: " + body.length(), body.substring(0, 2), body.substring(2));
    }

    @Test
    void slowUploadOfUnknownLengthWaitsForASlotToo() throws IOException {
        assertWaitsForASlotAgain(
                "json",
                "application/json",
                "Transfer-Encoding: chunked",
                "8\r\n{\"text\":\r\n",
                "7\r\n\"slow\"}\r\n0\r\n\r\n");
    }

    private void assertWaitsForASlotAgain(String kind, String type, String framing, String start, String rest)
            throws IOException {
        takeIdleSlotsSoon(1);
        long before = app.pool().arrivals();
        try (Socket upload = app.open("POST /upload/" + kind, "Content-Type: " + type, framing)) {
            upload.getOutputStream().write(start.getBytes(StandardCharsets.UTF_8));
            until(() -> assertThat(app.pool().arrivals()).isEqualTo(before + 1));
            var unused = app.get("/kept/hold/other");
            until(() -> assertThat(app.gates.reached).contains("other"));

            upload.getOutputStream().write(rest.getBytes(StandardCharsets.UTF_8));

            app.awaitPool(1, 1);
            assertThat(app.gates.reached).containsExactly("other");
            app.gates.open("other");
            readUntil(upload, "slow");
        }
    }

    @Test
    void uploadThatTricklesGivesItsSlotBack() throws IOException {
        takeIdleSlotsSoon(1);
        long before = app.pool().arrivals();
        try (Socket upload = app.open("POST /upload/text", "Content-Type: text/plain", "Content-Length: 100000")) {
            upload.setTcpNoDelay(true);
            until(() -> assertThat(app.pool().arrivals()).isEqualTo(before + 1));
            var other = app.get("/echo/other");

            await().pollInterval(Duration.ofMillis(5))
                    .atMost(Duration.ofSeconds(20))
                    .until(() -> {
                        upload.getOutputStream().write('x');
                        return other.isDone();
                    });

            assertThat(other.join().statusCode()).isEqualTo(200);
        }
    }

    @Test
    void slowDownloadGivesItsSlotBack() throws IOException {
        takeIdleSlotsSoon(1);
        try (Socket download = app.connect("/download")) {
            readUntil(download, "HTTP/1.1 200");

            assertThat(app.status("/echo/other")).isEqualTo(200);
        }
    }

    @Test
    void untilClosedKeepsTheSlotThroughAStream() throws IOException {
        app.changeSlots(slots -> slots.queueCapacity(0));
        try (Socket stream = app.connect("/kept/events/last")) {
            readUntil(stream, "first");

            assertThat(app.status("/echo/x")).isEqualTo(503);

            app.gates.open("last");
            app.awaitPool(0, 0);
        }
    }

    @Test
    void streamWhoseClientHasGoneLeavesNoSlot() throws IOException {
        try (Socket stream = app.connect("/kept/events/last")) {
            readUntil(stream, "first");
            stream.setSoLinger(true, 0);
        }
        app.gates.open("last");
        app.awaitPool(0, 0);
    }

    @Test
    void upgradeGivesItsSlotBack() throws IOException {
        long before = app.pool().arrivals();
        try (Socket upgraded = app.connect(
                "/upgrade",
                "Connection: Upgrade",
                "Upgrade: websocket",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")) {
            readUntil(upgraded, "HTTP/1.1 101");
            app.awaitPool(0, 0);
        }
        assertThat(app.pool().arrivals()).isEqualTo(before + 1);
    }

    @ParameterizedTest
    @CsvSource({"/throw, 500", "/fail-later, 500", "/missing, 404"})
    void failureTakesOneSlotAndReturnsIt(String path, int status) {
        long before = app.pool().arrivals();

        assertThat(app.status(path)).isEqualTo(status);

        app.awaitPool(0, 0);
        assertThat(app.pool().arrivals()).isEqualTo(before + 1);
    }

    @Test
    void requestsAreNotMethodsAndTheirTasksAreTheTaskGroups() {
        CpuSnapshot before = app.resources.snapshot().cpu();
        assertThat(app.status("/burn/200")).isEqualTo(200);
        CpuSnapshot after = app.resources.snapshot().cpu();
        assertThat(after.methodSeconds() + after.taskSeconds() + after.scopeSeconds())
                .isLessThan(before.methodSeconds() + before.taskSeconds() + before.scopeSeconds() + 0.05);

        assertThat(app.status("/burn-in-task/50")).isEqualTo(200);

        until(() ->
                assertThat(app.resources.snapshot().cpu().taskSeconds()).isGreaterThan(after.taskSeconds() + 0.045));
        assertThat(app.resources.snapshot().methods())
                .allMatch(method -> method.name().equals(InProcessRpc.NAME));
    }

    @Test
    void aRefusalCountsUnderTheRouteThatTheRequestWouldHaveReached() {
        Costs.measure(app.resources, () -> app.status("/burn/0"));
        app.saturate("/hold/a");

        Costs costs = Costs.measure(
                app.resources, () -> assertThat(app.status("/burn/1")).isEqualTo(503));

        assertThat(costs.of("GET /burn/{millis}")).hadCalls(1).hadRefusals(1);
    }
}
