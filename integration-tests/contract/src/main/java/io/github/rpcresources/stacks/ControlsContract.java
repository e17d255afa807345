package io.github.rpcresources.stacks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.StringValue;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Live overrides, budgets, paced streams, fair shares, caps, load reports and backpressure, behind the stack's own interceptors. */
public abstract class ControlsContract extends ContextContract {
    private static final String RUN = WorkService.RUN.getFullMethodName();
    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

    @Test
    void raisingTheLimitLetsAWaiterInAtOnce() {
        try (var held = new OccupiedSlot()) {
            CompletableFuture<List<String>> waiter = client().call(WorkService.URGENT, "waiter");
            eventually(() -> assertThat(pool().waiting()).isOne());

            try (var raised = new Overridden(Map.of("slots.limit", "2"))) {
                assertThat(waiter.join()).containsExactly("waiter");
            }
            assertThat(pool().limit()).isOne();
        }
    }

    @Test
    void callPastItsTimeoutEndsWhileItsHandlerIsStillBlocked() {
        var release = new CompletableFuture<String>();
        service().onRun(text -> release.join());

        try (var budget = new Overridden(Map.of("methods.run.match", RUN, "methods.run.timeout", "0.1s"))) {
            assertStopped(client().call(WorkService.RUN, ""), Status.Code.DEADLINE_EXCEEDED);
        } finally {
            release.complete("");
        }
        eventually(() -> assertThat(pool().inUse()).isZero());
    }

    @Test
    void callPastItsCpuBudgetKeepsThatStatusThoughItsHandlerThrows() {
        service().onRun(text -> {
            for (int i = 0; i < 400; i++) {
                WorkService.spin(text);
            }
            return text;
        });

        try (var budget = new Overridden(Map.of("methods.run.match", RUN, "methods.run.max-cpu", "20ms"))) {
            assertStopped(client().call(WorkService.RUN, ""), Status.Code.RESOURCE_EXHAUSTED);
        }
        eventually(() -> assertThat(pool().inUse()).isZero());
    }

    private static void assertStopped(CompletableFuture<?> call, Status.Code code) {
        Throwable failure = catchThrowable(call::join);

        assertThat(Status.fromThrowable(failure).getCode()).isEqualTo(code);
        assertThat(requireNonNull(Status.trailersFromThrowable(failure)).get(PUSHBACK))
                .isEqualTo("-1");
    }

    @Test
    void messageOnAPacedStreamWaitsForAFreeSlot() {
        Queue<String> echoes = new ConcurrentLinkedQueue<>();
        ClientCall<StringValue, StringValue> stream =
                channel().newCall(WorkService.ECHO, CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES));
        try {
            stream.start(
                    new ClientCall.Listener<>() {
                        @Override
                        public void onMessage(StringValue echo) {
                            echoes.add(echo.getValue());
                        }
                    },
                    new Metadata());
            stream.request(2);
            stream.sendMessage(StringValue.of("first"));
            eventually(() -> assertThat(echoes).containsExactly("first"));

            try (var held = new OccupiedSlot()) {
                stream.sendMessage(StringValue.of("second"));
                eventually(() -> assertThat(pool().waiting()).isOne());
                assertThat(echoes).containsExactly("first");
            }
            eventually(() -> assertThat(echoes).containsExactly("first", "second"));
        } finally {
            stream.halfClose();
        }
        eventually(() -> assertThat(figures(WorkService.ECHO).inFlight()).isZero());
    }

    @Test
    void fullQueueDropsTheHeaviestPrincipalsWaiterForAQuietOne() {
        List<CompletableFuture<List<String>>> noisy = new ArrayList<>();
        CompletableFuture<List<String>> quiet;
        try (var held = new OccupiedSlot()) {
            for (int i = 0; i < 2; i++) {
                noisy.add(client().as("noisy").call(WorkService.RUN, "noisy"));
                eventually(() -> assertThat(pool().waiting()).isEqualTo(noisy.size()));
            }

            quiet = client().as("acme").call(WorkService.RUN, "quiet");

            assertThat(catchThrowable(noisy.get(1)::join)).hasMessageContaining("RESOURCE_EXHAUSTED");
        }
        assertThat(quiet.join()).containsExactly("quiet");
        assertThat(noisy.get(0).join()).containsExactly("noisy");
    }

    @Test
    void principalPastItsCapIsRefusedUntilThatIsLifted() {
        service().onRun(text -> text);
        try (var cap =
                new Overridden(Map.of("callers.free.match", "thrifty", "callers.free.calls-per-second", "0.001"))) {
            assertThat(client().as("thrifty").call(WorkService.RUN, "first").join())
                    .containsExactly("first");

            assertThat(catchThrowable(client().as("thrifty").call(WorkService.RUN, "second")::join))
                    .hasMessageContaining("RESOURCE_EXHAUSTED: The caller is over its calls-per-second. Retry in");
            assertThat(client().as("acme").call(WorkService.RUN, "other").join())
                    .containsExactly("other");
        }
        assertThat(client().as("thrifty").call(WorkService.RUN, "third").join()).containsExactly("third");
    }

    @Test
    void replyCarriesTheServersLoad() {
        var trailers = new AtomicReference<@Nullable Metadata>();
        var watched = new Client(ClientInterceptors.intercept(
                channel(), MetadataUtils.newCaptureMetadataInterceptor(new AtomicReference<>(), trailers)));

        watched.call(WorkService.ECHO, "any").join();

        assertThat(requireNonNull(trailers.get()).keys()).contains("endpoint-load-metrics-bin");
    }

    @Test
    void plainLoopWaitsForItsReaderWithoutItsSlot() {
        int messages = 1_000_000;
        var read = new AtomicInteger();
        var end = new CompletableFuture<Status>();
        try (var on = new Overridden(Map.of("streams.backpressure", "true"))) {
            ClientCall<StringValue, StringValue> download =
                    channel().newCall(WorkService.DOWNLOAD, CallOptions.DEFAULT.withDeadlineAfter(2, TimeUnit.MINUTES));
            download.start(
                    new ClientCall.Listener<>() {
                        @Override
                        public void onMessage(StringValue number) {
                            read.compareAndSet(Integer.parseInt(number.getValue()), read.get() + 1);
                        }

                        @Override
                        public void onClose(Status status, Metadata trailers) {
                            end.complete(status);
                        }
                    },
                    new Metadata());
            download.sendMessage(StringValue.of("" + messages));
            download.halfClose();

            eventually(() ->
                    assertThat(figures(WorkService.DOWNLOAD).stalledStreams()).isOne());
            assertThat(resources().snapshot().streams().held()).isOne();
            assertThat(client().call(WorkService.ECHO, "beside").join()).containsExactly("beside");

            download.request(messages + 1);
            assertThat(end.join().getCode()).isEqualTo(Status.Code.OK);
            assertThat(read).hasValue(messages);
        }
    }

    /** A call that holds the only slot until this is closed. Other calls of its method just answer. */
    final class OccupiedSlot implements AutoCloseable {
        private final CompletableFuture<String> release = new CompletableFuture<>();
        private final CompletableFuture<List<String>> call;

        OccupiedSlot() {
            var entered = new CompletableFuture<String>();
            service().onRun(text -> entered.complete(text) ? release.join() : text);
            call = client().call(WorkService.RUN, "holder");
            entered.orTimeout(30, TimeUnit.SECONDS).join();
        }

        @Override
        public void close() {
            release.complete("");
            call.join();
        }
    }

    /** Settings that are in force until this is closed. */
    private final class Overridden implements AutoCloseable {
        private final LiveSettings live = context().getBean(LiveSettings.class);
        private final String key;

        Overridden(Map<String, String> settings) {
            key = settings.keySet().iterator().next();
            live.override(settings, Duration.ofMinutes(5), null);
        }

        @Override
        public void close() {
            live.end(key, null);
        }
    }
}
