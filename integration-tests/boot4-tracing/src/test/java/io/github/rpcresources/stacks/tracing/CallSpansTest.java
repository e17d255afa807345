package io.github.rpcresources.stacks.tracing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import brave.handler.MutableSpan;
import com.google.protobuf.StringValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Also covers {@code ReactiveSpanFilter} and {@code StopStatuses}. */
class CallSpansTest {
    private static final MethodDescriptor<StringValue, StringValue> WORK = method("Work");
    private static final MethodDescriptor<StringValue, StringValue> HANG = method("Hang");
    private static final String CPU = "rpc.resources.cpu.micros";

    @EnableAutoConfiguration
    @EnableScheduling
    @RestController
    static class App {
        @Bean
        TracingTest.Spans spans() {
            return new TracingTest.Spans();
        }

        @Bean
        BindableService service() {
            return () -> ServerServiceDefinition.builder("test.Spans")
                    .addMethod(WORK, ServerCalls.asyncUnaryCall((request, reply) -> {
                        reply.onNext(StringValue.of(work()));
                        reply.onCompleted();
                    }))
                    .addMethod(HANG, ServerCalls.asyncUnaryCall((request, reply) -> {}))
                    .build();
        }

        @GetMapping("/work")
        String work() {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long until = threads.getCurrentThreadCpuTime() + 50_000_000;
            while (threads.getCurrentThreadCpuTime() < until) {
                Thread.onSpinWait();
            }
            return "done";
        }

        @Scheduled(fixedDelay = 3_600_000)
        void nightly() {
            assertThat(work()).isNotEmpty();
        }
    }

    private static MethodDescriptor<StringValue, StringValue> method(String name) {
        var text = ProtoUtils.marshaller(StringValue.getDefaultInstance());
        return MethodDescriptor.newBuilder(text, text)
                .setFullMethodName("test.Spans/" + name)
                .setType(MethodType.UNARY)
                .build();
    }

    private static ConfigurableApplicationContext start(WebApplicationType web, String... properties) {
        return new SpringApplicationBuilder(App.class)
                .web(web)
                .properties("server.address=127.0.0.1", "server.port=0", "management.tracing.sampling.probability=1")
                .properties("spring.grpc.server.address=127.0.0.1", "spring.grpc.server.port=0")
                .properties(properties)
                .run();
    }

    private static Future<StringValue> call(ApplicationContext app, MethodDescriptor<StringValue, StringValue> method) {
        return ClientCalls.futureUnaryCall(
                TracingTest.channel(app).newCall(method, CallOptions.DEFAULT), StringValue.of(""));
    }

    private static MutableSpan span(ApplicationContext app, String nameEnd) {
        return await().until(
                        () -> app.getBean(TracingTest.Spans.class).ended.stream()
                                .filter(span -> span.kind() != brave.Span.Kind.CLIENT
                                        && span.name().endsWith(nameEnd))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void anRpcARequestAndAJobHaveTheirCostOnTheirSpansAndNoMeterGetsATag(WebApplicationType web) {
        try (var app = start(
                web, "rpc-resources.methods.work.match=test.Spans/Work", "rpc-resources.methods.work.priority=high")) {
            var unused = call(app, WORK);
            var uri = URI.create("http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port") + "/work");
            HttpClient.newHttpClient()
                    .sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding())
                    .join();

            for (String name : List.of("test.Spans/Work", "get /work", "nightly")) {
                MutableSpan span = span(app, name);
                assertThat(Long.parseLong(span.tag(CPU)))
                        .as(name)
                        .isBetween(50_000L, span.finishTimestamp() - span.startTimestamp() + 500_000);
                assertThat(span.tags()).containsKey("rpc.resources.allocated.bytes");
            }
            assertThat(span(app, "test.Spans/Work").tags())
                    .containsEntry("rpc.resources.priority", "high")
                    .containsKey("rpc.resources.wait.executor.micros");
            assertThat(app.getBean(MeterRegistry.class).getMeters())
                    .flatExtracting((Meter meter) -> meter.getId().getTags())
                    .noneMatch(tag -> tag.getKey().startsWith("rpc.resources"));
        }
    }

    @Test
    void aStoppedCallIsListedWithItsTraceAndItsSpanAndTimerHaveItsStatus() {
        try (var app = start(
                WebApplicationType.NONE,
                "rpc-resources.metrics.spans=false",
                "rpc-resources.methods.hang.match=test.Spans/Hang",
                "rpc-resources.methods.hang.timeout=4s")) {
            var unused = call(app, HANG);
            String traceId = await().until(
                            () -> app.getBean(RpcResources.class).snapshot().cpu().runningCalls().stream()
                                    .filter(call -> call.method().equals("test.Spans/Hang"))
                                    .map(CpuSnapshot.RunningCall::traceId)
                                    .filter(Objects::nonNull)
                                    .findFirst(),
                            Optional::isPresent)
                    .orElseThrow();

            MutableSpan span = span(app, "test.Spans/Hang");

            assertThat(span.traceId()).isEqualTo(traceId);
            assertThat(span.tags())
                    .containsEntry("grpc.status_code", "DEADLINE_EXCEEDED")
                    .doesNotContainKey(CPU);
            await().until(() -> app.getBean(MeterRegistry.class)
                            .find("grpc.server")
                            .tag("grpc.status_code", "DEADLINE_EXCEEDED")
                            .timer()
                    != null);
        }
    }
}
