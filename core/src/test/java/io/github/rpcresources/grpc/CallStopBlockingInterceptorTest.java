package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An interceptor that blocks while we close one call holds up no other call. */
class CallStopBlockingInterceptorTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CountDownLatch release = new CountDownLatch(1);
    private final AtomicBoolean blocked = new AtomicBoolean();
    private final ServerInterceptor blocksInItsFirstClose = Rpc.beforeClose(status -> {
        if (!blocked.getAndSet(true)) {
            Work.waitFor(release);
        }
    });

    @AfterEach
    void unblock() {
        release.countDown();
    }

    @Test
    void anotherCallStillTimesOut() {
        rpc.settings.method(Rpc.UNARY.getFullMethodName(), method -> method.timeout(Duration.ofMillis(20)));
        rpc.afterWiring = server -> server.intercept(blocksInItsFirstClose);
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();
        rpc.call(Rpc.UNARY);
        eventually(blocked::get);

        Exchange other = rpc.call(Rpc.UNARY);

        assertThat(other.status().getDescription()).startsWith("The call ");
        assertThat(other.code()).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
    }

    @Test
    void anotherWaiterIsStillRefused() {
        rpc.settings.slots(slots -> slots.limit(1).maxWait(Duration.ofMillis(20)));
        rpc.beforeAdmission = List.of(blocksInItsFirstClose);
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();
        rpc.call(Rpc.UNARY);
        eventually(() -> rpc.pool().inUse() == 1);
        Exchange first = rpc.call(Rpc.UNARY);
        eventually(blocked::get);

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(first.isClosed()).isFalse();
    }

    @Test
    void theTimerDoesNotHelpWithABacklogOfRefusals() {
        CompletableFuture<String> closedOn = new CompletableFuture<>();
        rpc.settings.slots(slots -> slots.limit(1).maxWait(Duration.ofMillis(20)));
        rpc.beforeAdmission = List.of(Rpc.beforeClose(
                status -> closedOn.complete(Thread.currentThread().getName())));
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();
        rpc.call(Rpc.UNARY);
        eventually(() -> rpc.pool().inUse() == 1);
        Thread test = Thread.currentThread();
        while (!blocked.get()) {
            Engine.of(rpc.resources).threads().refuseCall(() -> {
                if (test.equals(Thread.currentThread())) {
                    blocked.set(true); // The backlog is full.
                } else {
                    Work.waitFor(release);
                }
            });
        }

        Exchange waiter = rpc.call(Rpc.UNARY);
        eventually(() -> rpc.pool().rejected() == 1);
        release.countDown();

        assertThat(waiter.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(closedOn.join()).doesNotContain("timer", "sampler");
    }
}
