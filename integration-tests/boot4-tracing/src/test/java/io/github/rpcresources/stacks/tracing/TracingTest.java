package io.github.rpcresources.stacks.tracing;

import static java.util.function.UnaryOperator.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import io.github.rpcresources.stacks.ObservedApp;
import io.github.rpcresources.stacks.ObservedService;
import io.github.rpcresources.stacks.ObservedService.Method;
import io.grpc.Channel;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micrometer.tracing.Tracer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

class TracingTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void spansTheirEventsAndExemplarsAreTheSameWithFastObservationsOrWithout(boolean fast) {
        try (ObservedApp app = new ObservedApp(App.class, TracingTest::channel, fast)) {
            Tracer tracer = app.bean(Tracer.class);
            List<String> currentSpans = app.talk(
                    Method.PLAIN, 50, text -> tracer.currentSpan().context().spanId());

            List<MutableSpan> spans = app.bean(Spans.class).ended;
            await().until(() -> spans.size() == 2);
            for (MutableSpan span : spans) {
                assertThat(span.traceId()).isEqualTo(spans.get(0).traceId());
                assertThat(span.annotations().stream().collect(groupingBy(Map.Entry::getValue, counting())))
                        .isEqualTo(Map.of("sent", 50L, "received", 50L));
            }
            MutableSpan served = spans.stream()
                    .filter(span -> span.kind() == brave.Span.Kind.SERVER)
                    .findAny()
                    .orElseThrow();
            assertThat(currentSpans).hasSize(51).containsOnly(served.id(), "OK");
            assertThat(app.bean(PrometheusMeterRegistry.class)
                            .scrape("application/openmetrics-text")
                            .lines())
                    .filteredOn(line -> line.startsWith("grpc_server_sent_total"))
                    .singleElement()
                    .asString()
                    .contains(" 50.0 # {", served.traceId());
            assertThat(app.adviceOn(Method.PLAIN)).isEmpty();
        }
    }

    @Test
    void adviceNamesTracingOnBothSidesOfAChattyBatchedStream() {
        try (ObservedApp app = new ObservedApp(App.class, TracingTest::channel, true)) {
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                app.talk(Method.PLAIN, 2_000, identity());
                return app.adviceOn(Method.PLAIN).stream()
                                .filter(advice -> advice.finding().contains("span event"))
                                .count()
                        == 2;
            });
        }
    }

    static Channel channel(ApplicationContext app) {
        return app.getBean(GrpcChannelFactory.class)
                .createChannel(
                        "127.0.0.1:" + app.getBean(GrpcServerLifecycle.class).getPort());
    }

    static class Spans extends SpanHandler {
        final List<MutableSpan> ended = new CopyOnWriteArrayList<>();

        @Override
        public boolean end(TraceContext context, MutableSpan span, Cause cause) {
            return ended.add(span);
        }
    }

    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class App {
        @Bean
        ObservedService observed() {
            return new ObservedService();
        }

        @Bean
        Spans spans() {
            return new Spans();
        }
    }
}
