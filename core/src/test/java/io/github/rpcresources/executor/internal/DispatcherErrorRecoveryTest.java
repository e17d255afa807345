package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.OwnJvm;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class DispatcherErrorRecoveryTest {
    /** The clocks are read all along a task's way: in submitting, making a worker, charges, pausing and waking. */
    @Test
    void noAcceptedTaskIsLostOrRunTwiceWhicheverClockReadingThrows() {
        Logger logger = Logger.getLogger("io.github.rpcresources.executor");
        logger.setLevel(Level.OFF);
        try {
            int reading = 0;
            while (runTasksFailingAt(reading)) {
                reading++;
            }
            assertThat(reading).isGreaterThan(30);
        } finally {
            logger.setLevel(null);
        }
    }

    /** Returns whether the tasks took that many readings. */
    private static boolean runTasksFailingAt(int reading) {
        FailingClocks clocks = new FailingClocks();
        Rig rig = new Rig();
        try {
            TaskGroup jobs = rig.start(
                    clocks, group -> group.cpuLimit(CpuLimit.cores(0.05)).taskMemory(8));
            AtomicInteger runs = new AtomicInteger();
            AtomicInteger steps = new AtomicInteger();
            List<Future<?>> accepted = new ArrayList<>();
            clocks.readingsLeft.set(reading);

            boolean plainAccepted = offer(accepted, () -> jobs.submit(runs::incrementAndGet));
            offer(
                    accepted,
                    () -> jobs.submit(() -> {
                        clocks.work(ofMillis(2));
                        Tasks.checkpoint();
                    }));
            offer(
                    accepted,
                    () -> jobs.submitResumable(() -> {
                        clocks.work(ofMillis(2));
                        return steps.incrementAndGet() == 2;
                    }));
            GroupHandle group = rig.scheduler.groups().get(0);
            eventually(() -> {
                clocks.pass(ofMillis(10));
                ExecutorSnapshot.Group figures = clocks.uncounted(group::snapshot);
                return figures.completed() + figures.failed() == accepted.size();
            });
            boolean failed = clocks.readingsLeft.getAndSet(-1) < 0;

            assertThat(accepted).as("failing at reading %d", reading).allMatch(Future::isDone);
            assertThat(runs).as("failing at reading %d", reading).hasValue(plainAccepted ? 1 : 0);
            assertHoldsNothing(rig.jobs());
            return failed;
        } finally {
            rig.afterEach(null);
        }
    }

    private static boolean offer(List<Future<?>> accepted, Supplier<Future<?>> submission) {
        try {
            return accepted.add(submission.get());
        } catch (OutOfMemoryError notAccepted) {
            return false;
        }
    }

    private static void assertHoldsNothing(ExecutorSnapshot.Group group) {
        assertThat(group.queued()).isZero();
        assertThat(group.running()).isZero();
        assertThat(group.paused()).isZero();
        assertThat(group.reservedBytes()).isZero();
    }

    @Test
    void aCallerWhoseStackOverflowsAnywhereInSubmittingLeavesTheExecutorSound() throws Exception {
        assertThat(OwnJvm.run(SubmitsOnAFullStack.class, List.of(), "-Xss256k", "-Xint"))
                .contains("All ended");
    }

    private static final class FailingClocks extends FakeClocks {
        /** The reading that finds this at zero throws. */
        final AtomicInteger readingsLeft = new AtomicInteger(-1);

        private volatile @Nullable Thread onlooker;

        /** Lets the test read figures, which reads the clock, without taking the error that is meant for the executor. */
        <T> T uncounted(Supplier<T> look) {
            onlooker = Thread.currentThread();
            try {
                return look.get();
            } finally {
                onlooker = null;
            }
        }

        private void read() {
            if (!Thread.currentThread().equals(onlooker) && readingsLeft.getAndDecrement() == 0) {
                throw new OutOfMemoryError("injected");
            }
        }

        @Override
        public long nanoTime() {
            read();
            return super.nanoTime();
        }

        @Override
        public long threadCpuNanos(Thread thread) {
            read();
            return super.threadCpuNanos(thread);
        }

        @Override
        public long threadAllocatedBytes(Thread thread) {
            read();
            return super.threadAllocatedBytes(thread);
        }
    }

    /** Fills its stack, and submits at each depth on the way back, so that the overflow moves through the executor. */
    static final class SubmitsOnAFullStack {
        private final Rig rig = new Rig();
        private final TaskGroup jobs = rig.start(group -> group.taskMemory(8));
        private final AtomicInteger ran = new AtomicInteger();
        private final Runnable task = ran::incrementAndGet;
        private int accepted;
        private int overflows;

        public static void main(String[] args) {
            Logger logger = Logger.getLogger("io.github.rpcresources.executor");
            logger.setLevel(Level.OFF);
            new SubmitsOnAFullStack().run();
            System.out.println("All ended");
            logger.setLevel(null);
        }

        private void run() {
            jobs.execute(() -> {});
            for (int round = 0; round < 20; round++) {
                descend(accepted + 50);
                eventually(() -> {
                    rig.scheduler.tick();
                    assertHoldsNothing(rig.jobs());
                });
            }
            assertThat(overflows).isPositive();
            assertThat(ran.get()).isGreaterThanOrEqualTo(accepted);
            assertThat(rig.jobs().completed()).isEqualTo(ran.get() + 1);
        }

        @SuppressWarnings("InfiniteRecursion") // The overflow ends it.
        private void descend(int untilAccepted) {
            try {
                descend(untilAccepted);
            } catch (StackOverflowError bottom) {
                // From here on the stack unwinds.
            }
            try {
                if (accepted < untilAccepted) {
                    jobs.execute(task);
                    accepted++;
                }
            } catch (StackOverflowError refused) {
                overflows++;
            }
        }
    }
}
