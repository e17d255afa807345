package io.github.rpcresources.call.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.SlotLimit;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Plays a transport that knows only the SPI. That runs {@link DefaultCalls}, {@link BlockedWaiters} and {@link NamedLimits}
 * too.
 */
class DefaultAdmissionTest {
    private final RpcResources resources = RpcResources.builder()
            .slots(slots -> slots.limit(2).maxWait(Duration.ofMinutes(1)))
            .method("queue.Mail/Send", method -> method.priority(Priority.LOW).limit(1))
            .build();
    private final Calls calls = Spi.of(resources).calls();
    private final Operation orders = calls.routes().get("GET", "/orders");

    @AfterEach
    void close() {
        resources.close();
    }

    private SlotPoolSnapshot pool() {
        return Spi.of(resources).figures().serverPool();
    }

    private Admission ask(Priority priority, String limit) {
        Call call = calls.begin(orders, null);
        call.setPriority(priority, null);
        Admission admission = call.admission(orders, limit, true);
        admission.ask();
        return admission;
    }

    private Admission ask() {
        return ask(Priority.NORMAL, null);
    }

    @Test
    void anotherTransportsMethodGetsItsSettingsAndItsRow() {
        Operation send = calls.method("queue.Mail/Send", "unary");
        Call first = calls.begin(send, null);
        Call second = calls.begin(send, null);
        first.admission(send, null, true).ask();
        Admission waiting = second.admission(send, null, true);
        waiting.ask();
        assertThat(waiting.refusal()).isNotDone();

        first.finish();
        assertThat(waiting.await(1)).isEmpty();
        second.finish();

        assertThat(second.priority()).isEqualTo(Priority.LOW);
        assertThat(pool().inUse()).isZero();
        assertThat(resources.snapshot().methods()).singleElement().satisfies(row -> {
            assertThat(row.calls()).isEqualTo(2);
            assertThat(row.waitMicros().count()).isEqualTo(2);
        });
        assertThat(resources.snapshot().cpu().routeSeconds()).isZero();
    }

    @Test
    void aWaiterThatIsReleasedLeavesTheQueueAndTakesNoSlot() {
        Admission holder = ask();
        ask();
        Admission waiter = ask();

        waiter.release();
        holder.release();
        holder.release();

        assertThat(waiter.refusal()).isNotDone();
        assertThat(pool()).returns(1, SlotPoolSnapshot::inUse).returns(0, SlotPoolSnapshot::waiting);
    }

    @Test
    void aRetryHasASlotOfItsOwnWhichTheFirstTryCannotRelease() {
        Call call = calls.begin(orders, null);
        Admission first = call.admission(orders, null, true);
        first.ask();
        first.release();
        call.admission(orders, null, true).ask();

        first.release();
        assertThat(pool().inUse()).isOne();
        call.finish();

        assertThat(pool().inUse()).isZero();
        assertThat(resources.snapshot().routes().get(0).calls()).isOne();
    }

    @Test
    void aSlotIsRegainedWhenOneIsFree() {
        Admission lapsed = ask();
        lapsed.release();
        Admission holder = ask();
        ask();

        CompletableFuture<Runnable> regained = lapsed.regain();
        holder.release();

        regained.join().run();
        assertThat(pool().inUse()).isOne();
    }

    @Test
    void whenTooManyThreadsBlockTheLeastImportantGivesWay() {
        Admission holder = ask();
        ask();
        Admission low = ask(Priority.LOW, null);
        Admission high = ask(Priority.HIGH, null);

        var ofLow = CompletableFuture.supplyAsync(() -> low.await(1), task -> new Thread(task).start());
        var ofHigh = CompletableFuture.supplyAsync(() -> high.await(1), task -> new Thread(task).start());

        assertThat(ofLow.join()).get().isIn(RefusalReason.EVICTED, RefusalReason.QUEUE_FULL);
        holder.release();
        assertThat(ofHigh.join()).isEmpty();
    }

    @Test
    void aCapKeepsItsSlotsWhenItIsResizedAndFreesItsWaitersWhenItGoes() {
        calls.routes().setLimits(Map.of("reports", new SlotLimit("routes.one.limit", 5)));
        ask(Priority.NORMAL, "reports");
        calls.routes().setLimits(Map.of("reports", new SlotLimit("routes.one.limit", 1)));
        Admission waiter = ask(Priority.NORMAL, "reports");
        assertThat(waiter.refusal()).isNotDone();

        calls.routes().setLimits(Map.of());

        eventually(() -> waiter.refusal().isDone());
        assertThat(waiter.refusal()).isCompletedWithValue(Optional.empty());
    }
}
