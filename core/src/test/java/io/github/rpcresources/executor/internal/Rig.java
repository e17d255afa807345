package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeLoad;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.Recovery;
import io.github.rpcresources.util.internal.TimerThread;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A scheduler on real threads, by default with one worker and fake clocks. It is closed after each test. */
final class Rig implements AfterEachCallback {
    final FakeClocks clocks = new FakeClocks();
    final FakeLoad load = new FakeLoad();
    final FakeHeap heap = new FakeHeap();
    private final Settings.Builder collected = Settings.builder();
    final ExecutorOptions options = new ExecutorSettings.Options(collected).threads(1);
    Ledger ledger;
    SlidingWindows windows;
    DefaultPriorityExecutor scheduler;

    private final CountDownLatch unblocked = new CountDownLatch(1);
    private TimerThread timer;

    static TimerThread newTimer(Clocks clocks) {
        return new TimerThread(
                task -> {
                    Thread thread = new Thread(task, "timer");
                    thread.setDaemon(true);
                    return thread;
                },
                clocks::nanoTime,
                new Recovery(PriorityExecutor.class, "The timer failed"));
    }

    /** Starts the scheduler with a group called "jobs", and returns that. */
    TaskGroup start(Consumer<GroupOptions> settings) {
        return start(clocks, settings);
    }

    TaskGroup start(Clocks clocks, Consumer<GroupOptions> settings) {
        options.group("jobs", settings).group("blocker", group -> {});
        windows = new SlidingWindows(clocks::nanoTime);
        ledger = new Ledger(true, clocks, windows);
        timer = newTimer(clocks);
        scheduler = new DefaultPriorityExecutor(settings(), ledger, windows, load, timer, Runnable::run, heap);
        return scheduler.group("jobs");
    }

    TaskGroup start() {
        return start(group -> {});
    }

    /** Occupies one worker until {@link #unblock}, with no stand-in. */
    void block() {
        options.spareThreads(0);
        scheduler.reconfigure(settings());
        CountDownLatch running = new CountDownLatch(1);
        scheduler.group("blocker").execute(() -> {
            running.countDown();
            Work.waitFor(unblocked);
        });
        Work.waitFor(running);
    }

    void unblock() {
        unblocked.countDown();
    }

    /** Lets fake time pass, and has the executor look at once, without waiting for its alarm. */
    void pass(Duration time) {
        clocks.pass(time);
        scheduler.tick();
    }

    /** Returns the figures of "jobs" without a tick, so that no test comes to depend on the sampler. */
    ExecutorSnapshot.Group jobs() {
        return scheduler.groups().stream()
                .filter(group -> group.name().equals("jobs"))
                .findFirst()
                .orElseThrow()
                .snapshot();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        unblock();
        if (scheduler != null) {
            scheduler.close(Duration.ofMillis(20));
            timer.close();
        }
    }

    /** Returns what the options now say. */
    ExecutorSettings settings() {
        return ExecutorSettings.of(collected.build());
    }
}
