package io.github.rpcresources.stacks.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.grpc.CallOptions;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class PageTest {
    private static Browser browser;

    private ConfigurableApplicationContext app;
    private Server server;
    private ManagedChannel channel;

    @EnableAutoConfiguration
    static class App {}

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    @AfterEach
    void stopApp() {
        if (server != null) {
            channel.shutdownNow();
            server.shutdownNow();
        }
        app.close();
    }

    private void start(WebApplicationType web, String... properties) {
        app = new SpringApplicationBuilder(App.class)
                .web(web)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoints.web.exposure.include=rpcresources")
                .properties(properties)
                .run();
    }

    private void open(String portProperty, String basePath) {
        browser.open("http://127.0.0.1:" + app.getEnvironment().getProperty(portProperty) + basePath + "/rpcresources");
    }

    private static MethodDescriptor<HealthCheckRequest, HealthCheckResponse> method(int number) {
        return HealthGrpc.getCheckMethod().toBuilder()
                .setFullMethodName("test.Wide/Method%03d".formatted(number))
                .build();
    }

    /** Serves so many methods, of which number 7 is by far the costliest. */
    private void serve(int methods) throws IOException {
        var service = ServerServiceDefinition.builder("test.Wide");
        IntStream.range(0, methods)
                .forEach(i -> service.addMethod(method(i), ServerCalls.asyncUnaryCall((request, response) -> {
                    long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime()
                            + (i == 7 ? 1_000_000_000 : 0);
                    while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) {
                        Thread.onSpinWait();
                    }
                    response.onNext(HealthCheckResponse.getDefaultInstance());
                    response.onCompleted();
                })));
        GrpcResources grpc = app.getBean(GrpcResources.class);
        String name = InProcessServerBuilder.generateName();
        ServerBuilder<?> builder = InProcessServerBuilder.forName(name).addService(grpc.instrument(service.build()));
        grpc.install(builder);
        server = builder.build().start();
        ManagedChannelBuilder<?> channelBuilder = InProcessChannelBuilder.forName(name);
        grpc.install(channelBuilder);
        channel = channelBuilder.build();
    }

    private void call(int method, String caller) {
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of("x-tenant", Metadata.ASCII_STRING_MARSHALLER), caller);
        ClientCalls.blockingUnaryCall(
                ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)),
                method(method),
                CallOptions.DEFAULT,
                HealthCheckRequest.getDefaultInstance());
    }

    private static void assertNoBrokenFigureOrError() {
        assertThat((String) browser.evaluate("document.querySelector('main').innerHTML"))
                .doesNotContain("NaN", "undefined", "Infinity");
        assertThat(browser.errors()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void withNoTrafficItExplainsItselfUnderAnyBasePathAndPortAndLoadsNothingElse(WebApplicationType web)
            throws IOException {
        start(
                web,
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.endpoints.web.base-path=/ops/v2");

        open("local.management.port", "/ops/v2");

        assertThat(browser.texts("main p"))
                .contains("No calls yet.", "No arrivals yet.")
                .anyMatch(text -> text.startsWith("No advice"));
        assertThat(browser.evaluate(
                        "performance.getEntriesByType('resource').filter(r => r.name !== location.href).length"))
                .isEqualTo(0L);
        assertNoBrokenFigureOrError();
        browser.screenshot("no-traffic");
    }

    @Test
    void amongFiveHundredMethodsTheCostliestComesFirstAndTheTableSortsAndFilters() throws IOException {
        start(
                WebApplicationType.SERVLET,
                "rpc-resources.slots.limit=1",
                "rpc-resources.slots.max-wait=1m",
                "rpc-resources.executor.groups.reindex.cpu-limit=0.5");
        serve(500);
        IntStream.range(0, 500).forEach(i -> call(i, "web"));
        SlotPool db = app.getBean(RpcResources.class).slots().pool("db", 10);
        for (int round = 0; round < 10; round++) {
            Stream.generate(() -> db.acquireAsync(Priority.NORMAL))
                    .limit(14)
                    .toList()
                    .forEach(slot -> slot.join().close());
        }

        open("local.server.port", "/actuator");

        String names = "#methods tbody td:first-child";
        assertThat(browser.texts(names)).hasSize(500).startsWith("test.Wide/Method007");
        assertThat(browser.texts("#tiles strong")).contains("Method007");
        assertThat(browser.texts("#advice .finding")).anyMatch(text -> text.startsWith("pool db: Over 1% of arrivals"));
        assertThat(browser.texts("#pools text.limit")).containsExactly("limit 1", "limit 10");
        assertThat(browser.texts("#pools h2 small")).allMatch(text -> text.endsWith("since startup"));
        assertThat(browser.texts("#groups td")).contains("reindex", "0.000 of 0.50");
        browser.prefer("dark");
        Object dark = browser.evaluate("getComputedStyle(document.body).backgroundColor");
        browser.screenshot("many-methods-dark");
        browser.prefer("light");
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isNotEqualTo(dark);
        browser.clickButton("Method");
        assertThat(browser.texts(names)).isSorted();
        browser.type("filter", "method49");
        assertThat(browser.texts(names)).hasSize(10).isSorted();
        assertNoBrokenFigureOrError();
    }

    @Test
    void whatHappensWhileItIsOpenShowsInTheChartsWhateverCameBefore() throws IOException {
        start(WebApplicationType.SERVLET, "rpc-resources.batching.enabled=true");
        serve(8);
        RpcResources resources = app.getBean(RpcResources.class);
        SlotPool db = resources.slots().pool("db", 10);
        IntStream.range(0, 10_000)
                .forEach(i -> db.tryAcquire(Priority.NORMAL).orElseThrow().close());
        Slot held = db.tryAcquire(Priority.NORMAL).orElseThrow();
        open("local.server.port", "/actuator");

        db.tryAcquire(Priority.NORMAL).orElseThrow().close();
        call(7, "web");
        channel.newCall(
                method(0).toBuilder().setType(MethodType.SERVER_STREAMING).build(), CallOptions.DEFAULT);

        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            assertThat(browser.texts("#pools rect title")).contains("Depth 1: 100% of arrivals");
            assertThat(browser.texts("#cpu-legend span"))
                    .startsWith("test.Wide/Method007")
                    .endsWith("HTTP routes", "GC, JIT and JVM", "Other threads", "Unexplained");
            assertThat(browser.texts("#cpu-chart polygon title")).contains("test.Wide/Method007");
            assertThat(browser.texts("#batching td")).startsWith("test.Wide/Method000", "client");
        });
        held.close();
        assertNoBrokenFigureOrError();
    }

    @Test
    void itFollowsNewCallsAndSaysSoWhenTheAppIsGone() throws IOException {
        start(WebApplicationType.SERVLET, "rpc-resources.cpu.caller-header=x-tenant");
        serve(1);
        open("local.server.port", "/actuator");

        call(0, "newcomer");

        await().atMost(Duration.ofMinutes(1))
                .until(() -> browser.texts("#callers td").contains("newcomer"));
        app.close();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> browser.texts("#status").get(0).startsWith("Not up to date"));
    }

    @Test
    void aCallersNameStaysTextAndIsCapped(CapturedOutput log) throws IOException {
        String markup = "<img src=x onerror=\"document.title='run'\">'</script>";
        start(WebApplicationType.SERVLET, "rpc-resources.cpu.caller-header=x-tenant");
        serve(1);
        Stream.of(markup, "two\r\nFORGED lines", "x".repeat(8000)).forEach(caller -> call(0, caller));
        await().until(() ->
                app.getBean(RpcResources.class).snapshot().methods().get(0).inFlight() == 0);

        open("local.server.port", "/actuator");

        assertThat(browser.texts("#callers td:first-child"))
                .containsExactlyInAnyOrder(markup, "two\uFFFD\uFFFDFORGED lines", "x".repeat(200));
        assertThat(browser.texts("img")).isEmpty();
        assertThat(browser.evaluate("document.title")).isEqualTo("RPC resources");
        assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
        assertThat(app.getBean(PrometheusMeterRegistry.class).scrape())
                .contains("rpc_resources_method_calls")
                .doesNotContain("FORGED", "<img");
        assertThat(log.getAll()).doesNotContain("FORGED");
        assertNoBrokenFigureOrError();
    }
}
