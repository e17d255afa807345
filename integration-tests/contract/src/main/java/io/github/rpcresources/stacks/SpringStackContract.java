package io.github.rpcresources.stacks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import com.jayway.jsonpath.JsonPath;
import io.github.rpcresources.executor.TaskGroup;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * What the starter adds to {@link StackContract}. The app is started as its {@code main} would, once for all tests.
 *
 * <p>It also covers {@code ServerHooks} and {@code StartedServers}.
 */
@ExtendWith(OutputCaptureExtension.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
public abstract class SpringStackContract extends ControlsContract {
    private static final String ENDPOINT = "/actuator/rpcresources";
    private static final String ADMIN = "/actuator/rpcresourcesadmin";

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Class<?> application;
    private final String stack;
    private @Nullable ConfigurableApplicationContext context;
    private String startupLog = "";

    /** Takes the stack's name as the startup line gives it. */
    protected SpringStackContract(Class<?> application, String stack) {
        this.stack = stack;
        this.application = application;
    }

    @BeforeAll
    void start(CapturedOutput output) {
        context = new SpringApplicationBuilder(application, SharedBeans.class)
                .run("--spring.config.import=classpath:contract.properties,classpath:every-feature.properties");
        startupLog = output.getAll();
    }

    @AfterAll
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    @Override
    protected final ConfigurableApplicationContext context() {
        return requireNonNull(context);
    }

    protected boolean hasOwnExecutor() {
        return false;
    }

    @Test
    void callThatWaitedResumesOnTheAppsOwnExecutorOrElseOnOurs() {
        Waiters waiters = queueBehindAHolder(name -> Thread.currentThread().getName(), "guest");

        assertThat(waiters.replies())
                .hasSize(2)
                .allMatch(thread -> thread.startsWith(hasOwnExecutor() ? "own-grpc-" : "grpc-batching-executor-"));
    }

    @Test
    void startupLogGivesTheUrlAndWarnsOfAMatchThatFitsNothing() {
        assertThat(startupLog).containsOnlyOnce("see " + url(ENDPOINT)).containsPattern("WARN.*test.Work/Spinn");
        assertThat(startupLog).doesNotContainPattern("(?i)'rpcResources\\w*'.*not eligible");
    }

    @Test
    void startupLogSaysWhatWasWired() {
        assertThat(startupLog)
                .containsOnlyOnce("rpc-resources is measuring 8 gRPC methods on " + stack + ", and HTTP routes."
                        + " Switched on: slot limit 1, HTTP admission, fair shares, callers' caps, paced streams, budgets,"
                        + " priority propagation, load reports, backpressure, call batching, stream batching, 1 task group."
                        + (hasOwnExecutor()
                                ? " But served calls are not batched, since the server has an executor of its own."
                                : "")
                        + " For the figures")
                .doesNotContain("no server is wired");
    }

    @Test
    void endpointIgnoresTheAppsJsonSettingsAndLeavesOutWhatIsUnknown() throws Exception {
        String body = get(ENDPOINT).body();

        assertThat(JsonPath.<Map<String, ?>>read(body, "$").keySet())
                .startsWith("cpu", "methods", "slots", "executor", "batching", "advice");
        assertThat(JsonPath.<Map<String, ?>>read(body, "$.cpu"))
                .containsKeys("availableCores", "methodSeconds", "callers");
        assertThat(body).doesNotContain("NaN", "null");
    }

    @Test
    void callersAreNamedByTheirPrincipalAndHaveTheirWeight() throws Exception {
        queueBehindAHolder(UnaryOperator.identity(), "acme");
        eventually(() -> assertThat(resources().snapshot().cpu().callers())
                .anyMatch(row -> row.name().equals("acme")));

        assertThat(JsonPath.<List<Map<String, Object>>>read(
                        get(ENDPOINT + "/cpu").body(), "$.cpu.callers[?(@.name == 'acme')]"))
                .singleElement()
                .satisfies(row -> assertThat(row).containsEntry("weight", 4.0).containsKeys("cores", "waitMicros"));
    }

    @Test
    void endpointHasARouteForEachSectionAndEachMethod() throws Exception {
        assertThat(JsonPath.<Map<String, ?>>read(get(ENDPOINT + "/slots").body(), "$"))
                .containsOnlyKeys("slots");
        assertThat(JsonPath.<Map<String, ?>>read(get(ENDPOINT + "/methods").body(), "$"))
                .containsOnlyKeys("methods");
        assertThat(JsonPath.<Map<String, Object>>read(
                        get(ENDPOINT + "/methods/test.Work/Unused").body(), "$"))
                .containsEntry("name", "test.Work/Unused")
                .containsEntry("inFlight", 0)
                .containsEntry("cpuMicrosPerCall", Map.of("count", 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/nothing", "/methods/test.Work/Nothing", "/methods/test.Work", "/cpu/test.Work/Unused"})
    void unknownRouteIsNotFound(String path) throws Exception {
        assertThat(get(ENDPOINT + path).statusCode()).isEqualTo(404);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"text/html,application/xhtml+xml,*/*;q=0.8 | <!doctype html>", "*/* | {", "application/json | {"})
    void browsersGetThePageAndOtherClientsJson(String accept, String start) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(url(ENDPOINT)))
                .header("Accept", accept)
                .build();

        assertThat(http.send(request, HttpResponse.BodyHandlers.ofString()).body())
                .startsWith(start);
    }

    @Test
    void httpRequestsWaitForTheSlotOfAnRpcOrAreRefusedWhileActuatorAnswers() throws Exception {
        List<CompletableFuture<HttpResponse<String>>> waiters = new ArrayList<>();
        try (var held = new OccupiedSlot()) {
            for (int i = 0; i < 2; i++) {
                waiters.add(http.sendAsync(request("/work/urgent").build(), HttpResponse.BodyHandlers.ofString()));
                eventually(() -> assertThat(pool().waiting()).isEqualTo(waiters.size()));
            }

            assertThat(get("/work/plain").statusCode()).isEqualTo(503);
            assertThat(get("/actuator/health").statusCode()).isEqualTo(200);
        }

        assertThat(waiters).extracting(waiter -> waiter.join().body()).containsExactly("done", "done");
        eventually(() -> assertThat(pool().inUse()).isZero());
        assertThat(get(ENDPOINT + "/routes").body()).contains("GET /work/urgent");
    }

    @Test
    protected void adminEndpointOverridesASettingAndTakesAProfile() throws Exception {
        var post = request(ADMIN + "/settings")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"settings\": {\"slots.limit\": 2}}"));

        assertThat(send(post).body()).contains("expiresAt");
        assertThat(pool().limit()).isEqualTo(2);
        assertThat(send(request(ADMIN + "/settings/slots.limit").DELETE()).statusCode())
                .isEqualTo(200);
        assertThat(pool().limit()).isOne();
        assertThat(JsonPath.<Map<String, ?>>read(
                        get(ADMIN + "/profile?seconds=100ms").body(), "$"))
                .containsOnlyKeys("seconds", "stacks", "mode", "tooFewSamples");
    }

    @Test
    void jmxGivesTheSameFields() throws JMException {
        var server = ManagementFactory.getPlatformMBeanServer();
        var name = new ObjectName("org.springframework.boot:type=Endpoint,name=Rpcresources");

        Object all = server.invoke(name, "all", new Object[0], new String[0]);
        Object method = server.invoke(name, "method", new Object[] {"methods", "test.Work", "Unused"}, null);

        assertThat(all).asInstanceOf(MAP).extractingByKey("cpu", MAP).containsKey("availableCores");
        assertThat(method).asInstanceOf(MAP).containsKey("inFlight");
    }

    @Test
    protected void scrapeHasOurHistogramsWithCommonTagsBesideTheJvmMeters() throws Exception {
        assertThat(get("/actuator/prometheus").body())
                .contains("# TYPE rpc_resources_slots_depth histogram")
                .contains("rpc_resources_slots_depth_bucket{pool=\"grpc\",region=\"north\",le=\"0.0\"}")
                .contains(
                        "rpc_resources_method_cpu_seconds_total{region=\"north\",rpc_method=\"Spin\",rpc_service=\"test.Work\"}")
                .contains("rpc_resources_executor_wait_seconds_count{group=\"chores\",region=\"north\"}")
                .contains("jvm_memory_used_bytes");
    }

    @Test
    void plainAsyncWorkKeepsTheAppsExecutorAndDecoratorAndIsBilledToItsRpc() {
        assertThat(runInRpc(SharedBeans.Jobs::plain)).startsWith("own-task-").endsWith(" abc");
    }

    @Test
    void asyncWorkInAGroupKeepsTheAppsDecoratorAndIsBilledToItsRpc() {
        assertThat(runInRpc(SharedBeans.Jobs::chore))
                .startsWith("rpc-resources-")
                .endsWith(" abc");
    }

    private String runInRpc(Function<SharedBeans.Jobs, CompletableFuture<String>> job) {
        SharedBeans.Jobs jobs = context().getBean(SharedBeans.Jobs.class);
        service().onRun(trace -> {
            SharedBeans.TRACE.set(trace);
            try {
                return job.apply(jobs).join();
            } finally {
                SharedBeans.TRACE.remove();
            }
        });
        double before = cpuSeconds(WorkService.RUN);
        String reply = client().call(WorkService.RUN, "abc").join().get(0);
        eventually(() -> assertThat(cpuSeconds(WorkService.RUN) - before)
                .isGreaterThan(0.95 * WorkService.COST.toNanos() / 1e9));
        return reply;
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void callThatOutlastsTheStartOfShutdownCanStillUseATaskGroup() {
        TaskGroup chores = resources().executor().group("chores");
        Client client = client();
        var entered = new CompletableFuture<String>();
        var draining = new CompletableFuture<String>();
        service().onRun(text -> {
            entered.complete(text);
            draining.join();
            return CompletableFuture.supplyAsync(() -> WorkService.spin(text), chores)
                    .join();
        });
        CompletableFuture<List<String>> call = client.call(WorkService.RUN, "last");
        entered.orTimeout(30, TimeUnit.SECONDS).join();

        CompletableFuture<Void> closed = CompletableFuture.runAsync(context()::close);
        try {
            eventually(() -> assertThatThrownBy(client.exchange(
                            HealthGrpc.getCheckMethod(), List.of(HealthCheckRequest.getDefaultInstance()))::join)
                    .hasMessageContaining("UNAVAILABLE"));
        } finally {
            draining.complete("");
        }

        assertThat(call.join()).containsExactly("last");
        closed.join();
        assertThat(chores.isTerminated()).isTrue();
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("rpc-resources-")));
    }

    private String url(String path) {
        return "http://127.0.0.1:" + context().getEnvironment().getProperty("local.server.port") + path;
    }

    protected final HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return send(request(path));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url(path)));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
