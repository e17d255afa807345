package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.jayway.jsonpath.JsonPath;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.FlightRecorder;
import jdk.jfr.RecordingState;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.security.crypto.password.PasswordEncoder;

/**
 * The admin endpoint, open and behind a sign-in.
 *
 * <p>Covers {@code AdminEndpoint}, {@code AdminWebExtension}, {@code AdminJmxExtension}, {@code AdminBodyAdvice},
 * {@code AdminBodyFilter}, {@code AdminRefusal}, {@code EndpointPaths}, {@code SettingsJson} and
 * {@code RpcResourcesPage}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class AdminContract {
    private static final String SIGN_IN =
            "Basic " + Base64.getEncoder().encodeToString("ops:secret".getBytes(StandardCharsets.UTF_8));

    private final WebApplicationType type;
    private final boolean ownPort;
    private WebApp app;

    AdminContract(WebApplicationType type, boolean ownPort) {
        this.type = type;
        this.ownPort = ownPort;
    }

    @BeforeAll
    void start() {
        app = new WebApp(
                type,
                "management.endpoints.web.exposure.include=*",
                "management.endpoints.web.base-path=/secure/manage",
                "management.endpoints.jmx.exposure.include=*",
                "spring.jmx.enabled=true",
                "server.shutdown=graceful",
                "spring.main.sources=" + PlainPasswords.class.getName(),
                "spring.jmx.default-domain=admin-test",
                "management.endpoint.rpcresourcesadmin.access=unrestricted",
                ownPort ? "management.server.port=0" : "test.same-port=true",
                ownPort ? "management.server.address=127.0.0.1" : "test.same-port=true");
    }

    @AfterEach
    void reset() {
        if (!app.context.isActive()) {
            return;
        }
        LiveSettings live = app.context.getBean(LiveSettings.class);
        while (!live.overrides().isEmpty()) {
            live.end(live.overrides().get(0).key(), null);
        }
        app.reset();
    }

    @AfterAll
    void stop() {
        app.close();
    }

    private HttpRequest.Builder request(String method, String path, String json) {
        return HttpRequest.newBuilder(URI.create(
                        "http://127.0.0.1:" + app.port(ownPort ? "management" : "server") + "/secure/manage/" + path))
                .header("Content-Type", "application/json")
                .method(
                        method,
                        json == null ? BodyPublishers.noBody() : BodyPublishers.ofString(json.replace('\'', '"')));
    }

    private HttpResponse<String> admin(String method, String path, String json) {
        return app.send(request(method, "rpcresourcesadmin/" + path, json).header("Authorization", SIGN_IN))
                .join();
    }

    private static void assertAnswer(HttpResponse<String> response, int status, String... texts) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(response.body()).contains(texts);
    }

    @Test
    void aRaisedLimitServesAWaiterAndALoweredOneCutsNobodyOff(CapturedOutput output) {
        var first = app.hold("first");
        var second = app.queue(app.request("/hold/second"));

        assertAnswer(
                admin("POST", "settings", "{'key': 'slots.limit', 'value': 2, 'ttl': '10m'}"),
                200,
                "\"configured\":\"1\"",
                "\"by\":\"ops\"");

        app.awaitPool(2, 0);
        assertAnswer(admin("GET", "settings", null), 200, "\"key\":\"slots.limit\"", "\"expiresAt\":\"20");
        assertAnswer(admin("DELETE", "settings/slots.limit", null), 200, "\"overrides\":[]");
        assertThat(app.pool().limit()).isEqualTo(1);
        app.gates.openAll();
        assertThat(List.of(first.join().statusCode(), second.join().statusCode()))
                .containsOnly(200);
        assertThat(output).contains("Overridden for 10m by ops: slots.limit=2", "was ended by ops");
    }

    @Test
    void aNewRouteEntryAppliesAndEndsAsOne() {
        assertAnswer(
                admin(
                        "POST",
                        "settings",
                        "{'settings': {'slots.limit': 5, 'routes.slow.match': 'GET /hold/{name}', 'routes.slow.limit': 1}}"),
                200,
                "routes.slow.limit");
        var unusedFirst = app.hold("first");
        var unusedSecond = app.queue(app.request("/hold/second"));
        var unusedThird = app.queue(app.request("/hold/third"));
        assertThat(app.status("/echo/free")).isEqualTo(200);

        assertAnswer(admin("POST", "settings", "{'key': 'routes.slow.limit', 'value': '2'}"), 200, "warnings");
        app.awaitPool(2, 1);
        assertAnswer(admin("POST", "settings", "{'key': 'slots.limit', 'value': '5'}"), 200, "warnings");
        assertAnswer(admin("DELETE", "settings/routes.slow.match", null), 200, "slots.limit");

        app.awaitPool(3, 0);
        assertThat(admin("GET", "settings", null).body()).doesNotContain("routes");
    }

    @Test
    void aBadRequestNamesItsCauseAndChangesNothing() {
        assertAnswer(
                admin("POST", "settings", "{'settings': {'slots.enforce': false, 'slots.limit': 'lots'}}"),
                400,
                "Write a whole number from 1");
        assertAnswer(admin("POST", "settings", "{'key': 'executor.threads', 'value': '9'}"), 400, "takes a restart");
        assertAnswer(
                admin("POST", "settings", "{'key': 'slots.limit', 'value': '9', 'ttl': 600}"), 400, "a unit of time");
        assertAnswer(admin("POST", "settings", "{'key': 'slots.limit'}"), 400, "a key and a value");
        assertAnswer(admin("POST", "settings", "{'settings': {'slots': {'limit': 2}}}"), 400, "whole keys with dots");
        assertAnswer(admin("POST", "settings", "{'settings': {'routes.a.match': 'GET /a/:id'}}"), 400, "{name}");
        assertAnswer(admin("DELETE", "settings/slots.limit", null), 404, "is not overridden");
        assertAnswer(admin("DELETE", "calls/123", null), 404, "No call with the id");
        assertThat(admin("POST", "settings", "{'settings': ").statusCode()).isEqualTo(400);

        assertAnswer(admin("GET", "settings", null), 200, "\"overrides\":[]");
        assertThat(app.pool().wouldReject())
                .as("only a dry run has this figure")
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "POST, settings",
        "POST, profile",
        "POST, %73ettings",
        "GET, settings",
        "DELETE, calls/1",
        "DELETE, settings/slots.limit"
    })
    void aBodyPastTheLimitIsRefusedWithOrWithoutALength(String method, String path) {
        BodyPublisher large = BodyPublishers.ofString("{\"key\": \"" + "k".repeat(65_536) + "\"}");

        for (BodyPublisher body : List.of(large, BodyPublishers.fromPublisher(large))) {
            var request = request(method, "rpcresourcesadmin/" + path, null)
                    .header("Authorization", SIGN_IN)
                    .method(method, body);
            assertAnswer(app.send(request).join(), 413, "at most 64 KB");
        }
    }

    @Test
    void aHugeBodyIsRefusedBeforeItHasBeenSent() throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), app.port(ownPort ? "management" : "server"))) {
            socket.setSoTimeout(30_000);
            String start = String.join(
                    "\r\n",
                    "POST /secure/manage/rpcresourcesadmin/settings HTTP/1.1",
                    "Host: 127.0.0.1",
                    "Authorization: " + SIGN_IN,
                    "Content-Type: application/json",
                    "Content-Length: 120000000",
                    "",
                    "{");
            socket.getOutputStream().write(start.getBytes(StandardCharsets.US_ASCII));

            WebApp.readUntil(socket, "HTTP/1.1 413");
        }
    }

    @Test
    void jsonOfAnyOtherShapeOrPastALimitNamesTheCause() {
        for (String body : List.of(
                "null",
                "[]",
                "7",
                "'text'",
                " ",
                "[".repeat(30_000),
                "{'a':".repeat(10_000),
                "{'settings': 'null'}",
                "{'settings': '[]'}")) {
            assertAnswer(admin("POST", "settings", body), 400, "must be a JSON object");
        }
        for (String body : List.of("", "{}", "{'settings': null}", "{'key': null, 'value': null}")) {
            assertAnswer(admin("POST", "settings", body), 400, "a key and a value");
        }
        String deep = "{'a':".repeat(400) + "1" + "}".repeat(400);
        for (String body : List.of(
                "{'settings': " + deep + "}",
                "{'settings': []}",
                "{'key': [], 'value': 1}",
                "{'settings': {'slots.limit': null}}")) {
            assertAnswer(admin("POST", "settings", body), 400, "one plain value");
        }
        assertAnswer(admin("POST", "settings", manyKeys("{'settings': {", 501, "}}")), 400, "At most 500");
        assertAnswer(admin("POST", "settings", "{'key': '" + "k".repeat(201) + "', 'value': 1}"), 400, "at most 200");
        assertAnswer(
                admin("POST", "settings", "{'key': 'slots.limit', 'value': '" + "1".repeat(201) + "'}"),
                400,
                "at most 200");
        assertAnswer(
                admin("POST", "settings", "{'key': 'slots.limit', 'value': 2, 'ttl': '99999999999999d'}"),
                400,
                "ttl must be");
        assertAnswer(admin("POST", "%73ettings", "{'settings': {'slots.limit': 2}, 'ttl': null}"), 200, "slots.limit");
    }

    private static String manyKeys(String before, int count, String after) {
        return IntStream.range(0, count)
                .mapToObj(i -> "\"k" + i + "\": 1")
                .collect(Collectors.joining(",", before, after));
    }

    @Test
    void thePagesOwnRoutesGiveTheHistoryAndWhereSettingsComeFrom() {
        assertAnswer(
                admin("POST", "settings", "{'settings': {'routes.slow.match': '/hold/*', 'routes.slow.limit': 3}}"),
                200,
                "overrides");

        assertAnswer(
                read("settings?route=GET+/hold/%7Bname%7D"),
                200,
                "{\"name\":\"limit\",\"value\":\"3\",\"key\":\"routes.slow.limit\",\"source\":\"an override\"}");
        assertAnswer(read("settings"), 400, "a method or a route");
        assertAnswer(read("about"), 200, "\"access\":\"unrestricted\"");
        WebApp.until(
                () -> assertAnswer(read("history"), 200, "\"cores\":{\"process\":", "\"pools\":[{\"name\":\"grpc\""));
        assertAnswer(read("history?since=2999-01-01T00:00:00Z"), 200, "{\"history\":[]}");
        assertAnswer(read("history?since=noon"), 400, "since must be a time");
        assertThat(read("nothing").statusCode()).isEqualTo(404);
        assertThat(read("assets/main.js").headers().firstValue("Content-Type"))
                .get()
                .asString()
                .startsWith("text/javascript");
        assertThat(read("assets/page.html").statusCode()).isEqualTo(404);
    }

    private HttpResponse<String> read(String path) {
        return app.send(request("GET", "rpcresources/" + path, null).header("Authorization", SIGN_IN))
                .join();
    }

    @Test
    void withoutASignInNothingChanges() {
        var response = app.send(request("POST", "rpcresourcesadmin/settings", "{'key': 'slots.limit', 'value': '9'}"))
                .join();

        assertThat(response.statusCode()).isEqualTo(401);
        assertThat(app.pool().limit()).isEqualTo(1);
    }

    @Test
    void aRunawayCallIsCancelledByItsId(CapturedOutput output) {
        Future<String> call = app.context.getBean(InProcessRpc.class).startRunaway();
        List<String> ids = new ArrayList<>();
        WebApp.until(() -> {
            app.resources.snapshot().cpu().runningCalls().stream()
                    .filter(row -> row.method().endsWith("Runaway"))
                    .forEach(row -> ids.add(row.id()));
            assertThat(ids).isNotEmpty();
        });

        assertAnswer(admin("DELETE", "calls/" + ids.get(0), null), 200, "shop.v1.Cart/Runaway");

        assertThatThrownBy(call::get).hasMessageContaining("CANCELLED: The call was cancelled by an operator");
        assertThat(output).contains("of shop.v1.Cart/Runaway was cancelled by ops");
    }

    @Test
    void jmxHasTheSameOperations() throws Exception {
        assertThat(jmx("override", "slots.limit", "3", null)).asString().contains("a JMX client");
        assertThat(app.pool().limit()).isEqualTo(3);
        assertThat(jmx("overrideAll", "{\"slots.limit\": 4, \"slots.queue-capacity\": 9}", "5m"))
                .asString()
                .contains("queue-capacity");
        assertThat(jmx("settings")).asString().contains("value=4");
        assertThatThrownBy(() -> jmx("override", "slots.limit", "0", null))
                .hasStackTraceContaining("Write a whole number from 1");
        assertThatThrownBy(() -> jmx("overrideAll", manyKeys("{", 20_000, "}"), null))
                .hasStackTraceContaining("at most 64 KB");
        assertThatThrownBy(() -> jmx("overrideAll", "null", null)).hasStackTraceContaining("must be a JSON object");
        assertThatThrownBy(() -> jmx("cancelCall", "123")).hasStackTraceContaining("No call with the id");
        assertThat(jmx("endOverride", "slots.limit")).isEqualTo(Map.of("overrides", List.of()));
        assertThat(app.pool().limit()).isEqualTo(1);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aProfileEndsWhenShutdownBeginsAndNoOtherStarts() {
        var profile = app.send(
                request("GET", "rpcresourcesadmin/profile?seconds=60", null).header("Authorization", SIGN_IN));
        WebApp.until(() -> assertThat(FlightRecorder.getFlightRecorder().getRecordings())
                .anyMatch(recording -> recording.getState() == RecordingState.RUNNING));
        var late = new CompletableFuture<HttpResponse<String>>();
        app.context.addApplicationListener(event -> {
            if (event instanceof ContextClosedEvent closed
                    && closed.getApplicationContext().equals(app.context)) {
                late.complete(admin("GET", "profile", null));
            }
        });

        app.close();

        assertAnswer(profile.join(), 200, "stacks");
        assertThat(JsonPath.<Double>read(profile.join().body(), "$.seconds")).isLessThan(25);
        assertAnswer(late.getNow(null), 503, "shutting down");
    }

    /** Spares each request a tenth of a second of hashing. */
    static final class PlainPasswords implements PasswordEncoder {
        @Override
        public String encode(CharSequence password) {
            return password.toString();
        }

        @Override
        public boolean matches(CharSequence given, String stored) {
            return stored.contentEquals(given);
        }
    }

    private Object jmx(String operation, String... arguments) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName name = server.queryNames(new ObjectName("admin-test:type=Endpoint,name=Rpcresourcesadmin,*"), null)
                .iterator()
                .next();
        return server.invoke(name, operation, arguments, null);
    }
}
