package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.testing.Races.check;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Races;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Lets Lincheck choose interleavings of arrivals, endings and timeouts, and checks what each one leaves behind. The
 * search is bounded, and tries those with the fewest thread switches first. It is no proof.
 */
@Tag("matrix")
class DefaultSlotPoolModelCheckTest {
    /** These are touched only under the waiting room's lock, or have no bearing on who gets a slot. */
    private static final List<Class<?>> NOT_INTERLEAVED = List.of(
            WaitQueue.class,
            WaitLine.class,
            FairLine.class,
            IndexedHeap.class,
            TurnQueue.class,
            OverloadDetector.class,
            Workload.class,
            PoolStats.class,
            StripedHistogram.class,
            FakeClocks.class);

    @Test
    void aSearchThatFindsAPlantedRaceFindsNoLostSlotOrWakeUp() throws IOException, InterruptedException {
        String output = Races.inOwnJvm(DefaultSlotPoolModelCheckTest.class);

        assertThat(output).contains("The pool's races showed no fault", "a free slot was gone");
    }

    public static void main(String[] args) {
        search(
                race(List.of(), "finishHolder", "arriveWithNoMethodLimit"),
                race(List.of(), "finishHolder", "arriveUnderTheMethodLimit"),
                race(List.of("arriveUnderTheMethodLimit"), "finishHolder", "cancelFirstArrival"),
                race(List.of("arriveWithNoMethodLimit"), "finishHolder", "reachMaxWait"),
                race(List.of("finishHolder"), "arriveUnderTheMethodLimit", "arriveWithNoMethodLimit"));
        System.out.println("The pool's races showed no fault");
        try {
            search(race(List.of("finishHolder"), "arriveTrustingAFreeSlot", "arriveWithNoMethodLimit"));
        } catch (AssertionError planted) {
            System.out.println(planted.getMessage());
        }
    }

    private static void search(ExecutionScenario... races) {
        Races.search(Model.class, NOT_INTERLEAVED, races);
    }

    private static ExecutionScenario race(List<String> before, String one, String other) {
        return Races.race(Model.class, before, one, other);
    }

    /** A pool of one slot and two waiters, with a method limit. */
    public static final class Model {
        private final TestPool test =
                new TestPool(PoolSettings.builder().limit(1).queueCapacity(2));
        private final MethodLimit methodLimit = test.pool.methodLimit(1);
        private final Workload capped = test.pool.workload("method", methodLimit);
        private final TestTicket holder = test.arrive(capped, Priority.NORMAL);
        private final Queue<TestTicket> others = new ConcurrentLinkedQueue<>();
        private boolean misled;

        public Model() {}

        @Operation
        public void arriveUnderTheMethodLimit() {
            arrive(capped, Priority.HIGH);
        }

        @Operation
        public void arriveWithNoMethodLimit() {
            arrive(test.workload, Priority.LOW);
        }

        /** The planted race: another arrival may take the slot between the look and the arrival. */
        @Operation
        public void arriveTrustingAFreeSlot() {
            if (test.pool.inUse() == 0) {
                TestTicket call = new TestTicket(test.workload, Priority.LOW, 0, Ticket.NO_DEADLINE);
                others.add(call);
                test.arrive(call);
                misled = !call.isGranted();
            }
        }

        private void arrive(Workload workload, Priority priority) {
            TestTicket call = new TestTicket(workload, priority, 0, Ticket.NO_DEADLINE);
            others.add(call);
            test.arrive(call);
        }

        @Operation
        public void finishHolder() {
            holder.finish(-1);
        }

        @Operation
        public void cancelFirstArrival() {
            TestTicket first = others.peek();
            if (first != null) {
                first.abandon();
            }
        }

        @Operation
        public void reachMaxWait() {
            test.clocks.pass(Duration.ofSeconds(1));
            test.pool.controller().serve();
        }

        @Validate
        public void validate() {
            int granted = holder.isGranted() ? 1 : 0;
            int waiting = 0;
            for (TestTicket call : others) {
                granted += call.isGranted() ? 1 : 0;
                waiting += call.isWaiting() ? 1 : 0;
                check(call.grants.get() + call.refusals.get() <= 1, "a waiter was told twice");
                check(!call.isGranted() || call.started(), "a waiter was not told of its grant");
            }
            check(!misled, "a free slot was gone");
            check(granted <= 1, "the limit was passed");
            check(granted == test.pool.inUse() && methodLimit.inUse() <= granted, "a slot was lost");
            check(waiting == test.pool.waiting(), "a waiter was lost");
            check(waiting == 0 || granted == 1, "somebody waits beside a free slot");
        }
    }
}
