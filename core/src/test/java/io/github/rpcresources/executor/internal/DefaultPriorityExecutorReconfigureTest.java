package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Work;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DefaultPriorityExecutorReconfigureTest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final CountDownLatch release = new CountDownLatch(1);

    private void change(Consumer<GroupOptions> change) {
        rig.options.group("jobs", change);
        rig.scheduler.reconfigure(rig.settings());
    }

    @Test
    void raisingMaxConcurrencyStartsAQueuedTask() throws Exception {
        rig.options.threads(2);
        TaskGroup jobs = rig.start(group -> group.maxConcurrency(1));
        jobs.execute(() -> Work.waitFor(release));
        Future<?> second = jobs.submit(release::countDown);
        assertThat(rig.jobs().queued()).isEqualTo(1);

        change(group -> group.maxConcurrency(2));

        second.get(30, TimeUnit.SECONDS);
    }

    @Test
    void anAcceptedTaskThatNoLongerFitsTheMemoryLimitStillRuns() throws Exception {
        TaskGroup jobs = rig.start(group -> group.memoryLimit(100));
        rig.block();
        Future<?> large = jobs.withReservation(80).submit(() -> {});

        change(group -> group.memoryLimit(10));
        rig.unblock();

        large.get(30, TimeUnit.SECONDS);
        assertThatThrownBy(() -> jobs.withReservation(80).execute(() -> {})).hasMessageContaining("is 10 bytes");
    }

    @Test
    void aPausedTaskGoesOnUnderAMemoryLimitThatItAlreadyExceeds() throws Exception {
        TaskGroup jobs = rig.start(group -> group.memoryLimit(100));
        AtomicInteger steps = new AtomicInteger();
        CountDownLatch running = new CountDownLatch(1);
        Future<?> task = jobs.withReservation(80).submit(() -> {
            running.countDown();
            Work.waitFor(release);
            for (; steps.get() < 100; steps.incrementAndGet()) {
                rig.clocks.pass(Duration.ofMillis(5));
                Tasks.checkpoint();
            }
        });
        Work.waitFor(running);

        change(group -> group.memoryLimit(10));
        release.countDown();

        task.get(30, TimeUnit.SECONDS);
    }

    @Test
    void aGroupThatTheAppAlreadyHoldsSubmitsAtTheNewPriority() {
        TaskGroup jobs = rig.start(group -> group.priority(Priority.LOW));
        List<String> order = new CopyOnWriteArrayList<>();
        rig.block();
        jobs.execute(() -> order.add("before"));

        change(group -> group.priority(Priority.HIGH).cpuLimit(CpuLimit.cores(0.5)));
        jobs.execute(() -> order.add("after"));
        rig.unblock();

        eventually(() -> order.size() == 2);
        assertThat(order).containsExactly("after", "before");
        assertThat(rig.jobs().priority()).isEqualTo(Priority.HIGH);
        assertThat(rig.jobs().cpuLimit()).isEqualTo(0.5);
    }
}
