package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeTimer;
import io.github.rpcresources.time.internal.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The server's pool on fake time. */
final class TestPool {
    final PoolSettings.Builder options;
    final FakeClocks clocks;
    final FakeTimer timer;
    final SlotPoolRegistry pools;
    final DefaultSlotPool pool;
    final Workload workload;

    TestPool(PoolSettings.Builder options) {
        this(options, new FakeClocks());
    }

    TestPool(PoolSettings.Builder options, FakeClocks clocks) {
        this.options = options;
        this.clocks = clocks;
        this.timer = new FakeTimer(clocks);
        this.pools = new SlotPoolRegistry(
                options.build(),
                new SlidingWindows(clocks::nanoTime),
                clocks,
                timer,
                Runnable::run,
                cause -> Wait.NONE);
        this.pool = pools.server();
        this.workload = pool.workload("method", null);
    }

    static TestPool withLimit(int limit) {
        return new TestPool(PoolSettings.builder().limit(limit));
    }

    @CanIgnoreReturnValue
    TestTicket arrive(Priority priority) {
        return arrive(workload, priority);
    }

    @CanIgnoreReturnValue
    TestTicket arrive(Workload on, Priority priority) {
        return arrive(new TestTicket(on, priority, 0, Ticket.NO_DEADLINE));
    }

    @CanIgnoreReturnValue
    TestTicket arrive(TestTicket call) {
        call.outcome = pool.arrive(call);
        return call;
    }

    @CanIgnoreReturnValue
    List<TestTicket> arrive(int count, Priority priority) {
        return IntStream.range(0, count).mapToObj(i -> arrive(priority)).toList();
    }

    @CanIgnoreReturnValue
    TestTicket arriveWithBytes(Priority priority, long bytes) {
        return arrive(new TestTicket(workload, priority, bytes, Ticket.NO_DEADLINE));
    }

    @CanIgnoreReturnValue
    TestTicket arriveWithDeadline(long millis) {
        return arrive(new TestTicket(workload, Priority.NORMAL, 0, TimeUnit.MILLISECONDS.toNanos(millis)));
    }

    /** Shows the pool that calls on its method take this long. */
    void learnRunTime(long millis) {
        for (int i = 0; i < 100; i++) {
            TestTicket call = arrive(Priority.NORMAL);
            passMillis(millis);
            call.finish(-1);
        }
    }

    void passMillis(long millis) {
        timer.pass(Duration.ofMillis(millis));
    }
}
