package io.github.rpcresources.stacks;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.StringValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.stacks.ObservedService.Method;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

/** A running app that serves {@link ObservedService} and calls it through its own stack's client. */
public final class ObservedApp implements AutoCloseable {
    private final ConfigurableApplicationContext context;
    private final Channel channel;

    public ObservedApp(Class<?> beans, Function<ConfigurableApplicationContext, Channel> channel, boolean fast) {
        this.context = new SpringApplicationBuilder(beans)
                .run(
                        "--spring.main.web-application-type=none",
                        "--management.metrics.tags.region=north",
                        "--rpc-resources.batching.enabled=true",
                        "--rpc-resources.metrics.enabled=false",
                        "--rpc-resources.metrics.fast-observations=" + fast);
        this.channel = channel.apply(context);
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public ObservationRegistry observations() {
        return bean(ObservationRegistry.class);
    }

    public Observation current() {
        return requireNonNull(observations().getCurrentObservation(), "no observation is current");
    }

    /** Returns the Prometheus registry, whose class is in another package on Boot 3.2. */
    public MeterRegistry meters() {
        return context.getBean("prometheusMeterRegistry", MeterRegistry.class);
    }

    public List<Advice> adviceOn(Method method) {
        return bean(RpcResources.class).snapshot().advice().stream()
                .filter(advice -> advice.subject().equals(method.descriptor().getFullMethodName()))
                .toList();
    }

    /** Returns the scraped lines about the method, less those that hold a time, and without the port. */
    public List<String> scrape(Method method) {
        return requireNonNull(ReflectionTestUtils.<String>invokeMethod(meters(), "scrape"))
                .lines()
                .filter(line -> line.contains(method.name() + "\""))
                .filter(line -> !line.matches("\\w+_seconds_(sum|max|bucket)\\{.*"))
                .map(line -> line.replaceAll("net_peer_port=\"\\d+\"", "net_peer_port=\"any\""))
                .sorted()
                .toList();
    }

    /** Sends the numbers from 0, and returns the script's answers and then the status, once both sides have ended. */
    public List<String> talk(Method method, int messages, UnaryOperator<String> script) {
        bean(ObservedService.class).onMessage(script);
        Replies replies = new Replies();
        StreamObserver<StringValue> requests =
                ClientCalls.asyncBidiStreamingCall(channel.newCall(method.descriptor(), CallOptions.DEFAULT), replies);
        for (int i = 0; i < messages; i++) {
            requests.onNext(StringValue.of("" + i));
        }
        requests.onCompleted();
        List<String> all = replies.all.orTimeout(1, TimeUnit.MINUTES).join();
        await().pollInterval(Duration.ofMillis(5)).until(() -> serverHasEnded(method));
        return all;
    }

    private boolean serverHasEnded(Method method) {
        boolean timed = meters().find("grpc.server").tag("rpc.method", method.name()).timers().stream()
                .anyMatch(timer -> timer.count() > 0);
        return (timed || method == Method.UNOBSERVED)
                && bean(RpcResources.class).snapshot().methods().stream().allMatch(served -> served.inFlight() == 0);
    }

    @Override
    public void close() {
        context.close();
    }

    private static final class Replies implements StreamObserver<StringValue> {
        private final List<String> texts = new ArrayList<>();
        private final CompletableFuture<List<String>> all = new CompletableFuture<>();

        @Override
        public void onNext(StringValue reply) {
            texts.add(reply.getValue());
        }

        @Override
        public void onError(Throwable error) {
            texts.add(Status.fromThrowable(error).getCode().name());
            all.complete(texts);
        }

        @Override
        public void onCompleted() {
            texts.add("OK");
            all.complete(texts);
        }
    }
}
