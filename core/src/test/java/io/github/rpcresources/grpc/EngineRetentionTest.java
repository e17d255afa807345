package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.Status;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Threads that outlive a call or an engine keep neither alive. */
@Tag("matrix")
class EngineRetentionTest {
    /** Keeps gRPC's shared event loops running. */
    @RegisterExtension
    final Loopback neighbour = new Loopback();

    private final ExecutorService shared = Executors.newFixedThreadPool(2);
    private final List<WeakReference<Object>> watched = new CopyOnWriteArrayList<>();

    @BeforeEach
    void startTheNeighbour() {
        neighbour.stock = true;
        neighbour.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();
        neighbour.roundTrip();
    }

    @AfterEach
    void endThreads() {
        shared.shutdownNow();
    }

    private void assertAllAreCollected() {
        assertThat(watched).isNotEmpty();
        eventually(() -> {
            Work.sleep(Duration.ofMillis(50));
            System.gc();
            assertThat(watched).allMatch(reference -> reference.refersTo(null));
        });
    }

    private Loopback serveSomeCalls(boolean everythingOn) {
        Loopback rpc = new Loopback();
        if (everythingOn) {
            rpc.settings
                    .batching(batching -> batching.enabled(true))
                    .slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)))
                    .method(Rpc.UNARY.getFullMethodName(), method -> method.timeout(Duration.ofHours(1)));
        }
        rpc.serverSetup = server -> server.executor(shared);
        Runnable handler = () -> {
            Ledger ledger = Engine.of(rpc.resources).ledger();
            watched.add(new WeakReference<>(ledger.followed()));
            CompletableFuture.runAsync(() -> {}, ledger.propagating(ForkJoinPool.commonPool()))
                    .join();
            Mono.just(1).publishOn(Schedulers.parallel()).block();
        };
        rpc.serve(Rpc.UNARY, Rpc.answering(handler))
                .serve(Rpc.CHAT, Rpc.answering(handler))
                .start();
        for (var method : List.of(Rpc.UNARY, Rpc.CHAT, Rpc.UNARY)) {
            assertThat(rpc.call(method).code()).isEqualTo(Status.Code.OK);
        }
        return rpc;
    }

    private void runAndCloseAnEngine(boolean everythingOn) {
        try (Loopback rpc = serveSomeCalls(everythingOn)) {
            Engine engine = Engine.of(rpc.resources);
            watched.add(new WeakReference<>(engine));
            watched.add(new WeakReference<>(engine.ledger()));
            shared.execute(() -> engine.ledger().open("never closed"));
        }
    }

    @Test
    void closedEnginesAreCollected() {
        runAndCloseAnEngine(false);
        runAndCloseAnEngine(true);

        assertAllAreCollected();
    }

    @Test
    void anOpenEngineLetsGoOfEndedCalls() {
        try (Loopback rpc = serveSomeCalls(true)) {
            assertAllAreCollected();
            assertThat(rpc.figures(Rpc.UNARY).calls()).isEqualTo(2);
        }
    }
}
