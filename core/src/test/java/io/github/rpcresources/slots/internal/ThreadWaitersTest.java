package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ThreadWaitersTest {
    private final Occupancy occupancy = new Occupancy();
    private final ThreadWaiters waiters = new ThreadWaiters(occupancy);
    private final int stripe = ThreadWaiters.stripe();
    private final Queue<ThreadWaiters.Cohort> queued = new ArrayDeque<>();
    private long now = Long.MAX_VALUE - TimeUnit.MILLISECONDS.toNanos(50);

    /** Returns the depth that the call finds. */
    private int arrive() {
        ThreadWaiters.Cohort cohort = waiters.cohort();
        queued.add(cohort);
        return waiters.add(cohort, stripe, now);
    }

    private void serveOne() {
        queued.remove().remove(stripe, true);
    }

    private void pass(int millis) {
        for (int i = 0; i < millis; i += 10) {
            now += TimeUnit.MILLISECONDS.toNanos(10);
            waiters.tick(now);
        }
    }

    @Test
    void eachCallOfABurstFindsThoseBeforeItAndThePoolsHolders() {
        occupancy.take(null);

        for (int i = 0; i < 100; i++) {
            assertThat(arrive()).isEqualTo(i + 1);
        }
    }

    @Test
    void theCountIsExactForAsLongAsTheQueueMoves() {
        var random = new Random(1);
        for (int step = 0; step < 5000; step++) {
            for (int i = random.nextInt(4); i > 0; i--) {
                arrive();
            }
            for (int i = Math.min(queued.size(), 1 + random.nextInt(2)); i > 0; i--) {
                serveOne();
            }
            pass(10 * random.nextInt(20));

            assertThat(waiters.count()).as("step %d", step).isEqualTo(queued.size());
        }
    }

    @Test
    void callsBehindHandlersThatHangStayCountedAndAreOverdue() {
        occupancy.take(null);
        arrive();
        assertThat(waiters.overdue()).isZero();

        pass(60_000);

        assertThat(waiters.overdue()).isOne();
    }

    @Test
    void aCallThatWasLostIsWrittenOffOnceLaterOnesHaveThreads() {
        occupancy.take(null);
        arrive();
        queued.clear();
        pass(100);
        arrive();
        serveOne();

        pass(1000);

        assertThat(waiters.count()).isZero();
        assertThat(waiters.overdue()).isZero();
    }

    @Test
    void aCallThatComesOutAfterItWasWrittenOffLeavesTheCountAtZero() {
        arrive();
        pass(1000);

        serveOne();

        assertThat(waiters.count()).isZero();
    }
}
