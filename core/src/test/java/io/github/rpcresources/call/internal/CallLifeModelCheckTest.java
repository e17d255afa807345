package io.github.rpcresources.call.internal;

import static io.github.rpcresources.testing.Races.race;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Races;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.internal.Wait;
import java.io.IOException;
import java.util.List;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lets Lincheck choose interleavings of a call's events, against a real pool of one slot. The search is bounded. */
@Tag("matrix")
class CallLifeModelCheckTest {
    @Test
    void noInterleavingLosesASlotOrEndsACallTwice() throws IOException, InterruptedException {
        assertThat(Races.inOwnJvm(CallLifeModelCheckTest.class))
                .contains("No fault in unary calls", "No fault in streams", "No fault in binding", "No fault in turns");
    }

    public static void main(String[] arguments) {
        Races.search(
                ParkedTurn.class,
                List.of(StripedHistogram.class, FakeClocks.class),
                race(ParkedTurn.class, List.of(), "deliver", "closeTheStream"));
        System.out.println("No fault in turns");
        search(Unary.class);
        Races.search(
                UnderNoLimit.class,
                List.of(CallState.class, StripedHistogram.class, FakeClocks.class),
                race(UnderNoLimit.class, List.of(), "askInACallback", "closeAndFinish"),
                race(UnderNoLimit.class, List.of(), "askOutsideACallback", "closeAndFinish"));
        System.out.println("No fault in unary calls");
        search(Streaming.class);
        System.out.println("No fault in streams");
        Races.search(
                LateBinding.class,
                List.of(CallState.class, StripedHistogram.class, FakeClocks.class),
                race(LateBinding.class, List.of(), "bind", "charge"),
                race(LateBinding.class, List.of("charge"), "bind", "finish"),
                race(LateBinding.class, List.of(), "finish", "charge"));
        System.out.println("No fault in binding");
    }

    private static void search(Class<? extends Model> model) {
        Races.search(
                model,
                List.of(CallState.class, StripedHistogram.class, FakeClocks.class),
                race(model, List.of("freeTheSlot"), "askInACallback", "closeAndFinish"),
                race(model, List.of(), "askInACallback", "closeAndFinish"),
                race(model, List.of("askInACallback"), "freeTheSlot", "closeAndFinish"),
                race(model, List.of("askInACallback", "freeTheSlot"), "resume", "closeAndFinish"),
                race(model, List.of("freeTheSlot", "askInACallback"), "resume", "closeAndFinish"),
                race(model, List.of("freeTheSlot"), "askAndWaitForAReader", "closeAndFinish"),
                race(
                        model,
                        List.of("freeTheSlot", "askInACallback"),
                        "waitForAReaderOutsideACallback",
                        "closeAndFinish"));
    }

    public static final class Unary extends Model {
        public Unary() {
            super(SlotUse.WHOLE_CALL);
        }
    }

    public static final class Streaming extends Model {
        public Streaming() {
            super(SlotUse.FIRST_CALLBACK);
        }
    }

    /** A call that is charged while it is being bound, or while it ends and falls back on the same route. */
    public static final class LateBinding {
        private static final long NANOS = 1000;

        /** Its ledger lists the JVM's threads as it is made, which is too slow to do for each interleaving. */
        private static final TestCalls RIG = new TestCalls(true);

        private final OperationStats row =
                new OperationStats("GET /", null, OperationKind.ROUTE, RIG.ledger, RIG.windows);
        private final Plan route = new Plan(row, null, null, false, false, null);
        private final ActiveCall call = RIG.calls.begin(route, null);
        private int charges;

        @Operation
        public void bind() {
            call.bind(route);
        }

        @Operation
        public void charge() {
            call.charge(NANOS, 0);
            call.chargeEstimate(NANOS);
            call.countRefusal(RefusalReason.QUEUE_FULL, null);
            charges++;
        }

        @Operation
        public void finish() {
            call.finish();
        }

        @Validate
        public void validate() {
            call.finish();
            Races.check(row.account().cpuNanos() == 2 * NANOS * charges, "CPU was lost, or billed twice");
            Races.check(row.rejected() == charges, "a refusal was lost, or counted twice");
            Races.check(row.calls() == 1 && row.inFlight() == 0 && row.unbound() == 0, "the call did not count once");
        }
    }

    /** A stream whose transport ends its parked turn, just as a held callback looks for one. */
    public static final class ParkedTurn {
        private final DefaultSlotPool pool = new TestCalls(false).pool;
        private final StreamTurns turns =
                new StreamTurns(pool, pool.workload("method", null), true, () -> 0, () -> null, () -> Wait.NONE);

        public ParkedTurn() {
            pool.reconfigure(PoolSettings.builder().limit(2).build());
            Races.check(turns.tryTake(Priority.NORMAL), "no slot was free");
            turns.park();
        }

        @Operation
        public void deliver() {
            if (turns.unpark() || turns.tryTake(Priority.NORMAL)) {
                turns.end();
            }
        }

        @Operation
        public void closeTheStream() {
            turns.endParked();
        }

        @Validate
        public void validate() {
            Races.check(pool.inUse() == 0, "a turn was lost, or given back twice");
        }
    }

    /** A unary call that cannot wait, and needs a ticket only if an interceptor makes it ask outside a callback. */
    public static final class UnderNoLimit {
        private final TestCalls rig = new TestCalls(false);
        private final CallLife call;
        private boolean countWasWrong;

        public UnderNoLimit() {
            rig.pool.reconfigure(PoolSettings.builder().build());
            var method = new OperationStats("a.B/C", "unary", OperationKind.METHOD, rig.ledger, rig.windows);
            ActiveCall active = rig.calls.beginRpc("a.B/C");
            active.serve(
                    new Plan(method, null, rig.pool.workload("method", null), false, false, null),
                    SlotUse.WHOLE_CALL,
                    null,
                    reason -> {});
            this.call = active.life();
        }

        @Operation
        public void askInACallback() {
            call.enter();
            call.ask(0, Ticket.NO_DEADLINE, null);
            countWasWrong |= rig.pool.inUse() != (call.isAdmitted() ? 1 : 0);
            call.exit();
        }

        @Operation
        public void askOutsideACallback() {
            call.ask(0, Ticket.NO_DEADLINE, null);
        }

        @Operation
        public void closeAndFinish() {
            call.close();
            call.finish();
        }

        @Validate
        public void validate() {
            Races.check(!countWasWrong, "a running call did not count as one slot");
            Races.check(rig.pool.inUse() == 0 && rig.pool.waiting() == 0, "a slot was lost, or given back twice");
        }
    }

    /** A holder of the only slot, and the call under test. Every race ends with that call finished. */
    public abstract static class Model implements CallLife.WaitListener {
        private final TestCalls rig = new TestCalls(false);
        private final OperationStats method =
                new OperationStats("a.B/C", "unary", OperationKind.METHOD, rig.ledger, rig.windows);
        private final DefaultSlotPool pool = rig.pool;
        private final Slot holder = pool.tryAcquire(Priority.NORMAL).orElseThrow();
        private final CallLife call;
        private boolean slotFreed;
        private boolean ranWithoutASlot;

        Model(SlotUse use) {
            var plan = new Plan(method, null, pool.workload("method", null), false, false, null);
            ActiveCall active = rig.calls.beginRpc("a.B/C");
            active.serve(plan, use, null, reason -> {});
            this.call = active.life();
        }

        @Operation
        public void freeTheSlot() {
            holder.close();
            slotFreed = true;
        }

        @Operation
        public void askInACallback() {
            call.enter();
            call.ask(0, Ticket.NO_DEADLINE, this);
            ranWithoutASlot |= call.isAdmitted() && pool.inUse() == 0;
            call.exit();
        }

        @Operation
        public void askAndWaitForAReader() {
            call.enter();
            call.ask(0, Ticket.NO_DEADLINE, this);
            if (call.setSlotAside(true)) {
                call.retakeSlot(() -> {});
                ranWithoutASlot |= pool.inUse() == 0;
            }
            call.exit();
        }

        @Operation
        public void waitForAReaderOutsideACallback() {
            if (call.setSlotAside(false)) {
                call.retakeSlot(() -> {});
            }
        }

        @Operation
        public void resume() {
            call.enter();
            ranWithoutASlot |= call.takeGrant() && pool.inUse() == 0;
            call.exit();
        }

        @Operation
        public void closeAndFinish() {
            call.close();
            call.finish();
        }

        @Validate
        public void validate() {
            Races.check(!ranWithoutASlot, "a handler ran without a slot");
            Races.check(pool.inUse() == (slotFreed ? 0 : 1), "a slot was lost, or given back twice");
            Races.check(pool.waiting() == 0, "a closed call still waits");
            Races.check(method.calls() == 1 && method.inFlight() == 0, "the call did not end exactly once");
            Races.check(method.waitNanos().total().count() <= 1, "a wait was recorded twice");
        }

        @Override
        public void granted() {}

        @Override
        public void refused(RefusalReason reason) {}

        @Override
        public void decidedAtOnce() {}
    }
}
