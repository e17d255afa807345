package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.util.internal.JvmClocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Also covers {@link GroupLifecycle} and {@link TaskFuture}. */
class GroupExecutorTest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final List<String> events = new CopyOnWriteArrayList<>();

    /** The ways in which an app hands work to an executor. */
    enum Way {
        EXECUTE,
        SUBMIT,
        INVOKE_ALL,
        INVOKE_ANY,
        SUPPLY_ASYNC,
        RESUMABLE;

        Object hand(TaskGroup group, BooleanSupplier work) throws Exception {
            List<Callable<Boolean>> all = List.of(work::getAsBoolean);
            return switch (this) {
                case EXECUTE -> {
                    group.execute(() -> assertThat(work.getAsBoolean()).isTrue());
                    yield group;
                }
                case SUBMIT -> group.submit(work::getAsBoolean);
                case INVOKE_ALL -> group.invokeAll(all);
                case INVOKE_ANY -> group.invokeAny(all);
                case SUPPLY_ASYNC -> CompletableFuture.supplyAsync(work::getAsBoolean, group);
                case RESUMABLE -> group.submitResumable(work::getAsBoolean);
            };
        }
    }

    private void decorate() {
        rig.options.taskDecorator(task -> () -> task.run());
    }

    @ParameterizedTest
    @EnumSource(Way.class)
    void highRunsBeforeLow(Way way) throws Exception {
        rig.options.group("urgent", group -> group.priority(Priority.HIGH));
        TaskGroup low = rig.start(group -> group.priority(Priority.LOW));
        List<TaskGroup> inOrder = List.of(low, rig.scheduler.group("urgent"), low.withPriority(Priority.CRITICAL));
        List<String> names = List.of("low", "high", "critical");
        ExecutorService callers = Executors.newCachedThreadPool();
        List<Future<Object>> calls = new ArrayList<>();
        rig.block();
        for (int i = 0; i < names.size(); i++) {
            int n = i;
            calls.add(callers.submit(() -> way.hand(inOrder.get(n), () -> events.add(names.get(n)))));
            eventually(() -> assertThat(rig.scheduler.groups().stream()
                            .mapToInt(group -> group.snapshot().queued())
                            .sum())
                    .isEqualTo(n + 1));
        }
        callers.shutdown();
        rig.unblock();

        for (Future<Object> call : calls) {
            call.get();
        }
        eventually(() -> assertThat(events).containsExactly("critical", "high", "low"));
    }

    @ParameterizedTest
    @EnumSource(Way.class)
    void highRunsBeforeLowInsideADecorator(Way way) throws Exception {
        decorate();
        highRunsBeforeLow(way);
    }

    @Test
    void theDecoratorIsAppliedOnTheSubmittingThread() throws Exception {
        rig.options.taskDecorator(task -> {
            String submitter = Thread.currentThread().getName();
            return () -> {
                events.add(submitter);
                task.run();
            };
        });
        rig.start().submit(() -> events.add("task")).get();

        assertThat(events).containsExactly(Thread.currentThread().getName(), "task");
    }

    @Test
    void aDecoratorThatThrowsFailsTheFuture() {
        rig.options.taskDecorator(task -> () -> {
            throw new IllegalStateException("no context");
        });

        assertThatThrownBy(rig.start().submit(() -> {})::get).hasRootCauseMessage("no context");
        eventually(() -> assertThat(rig.jobs().failed()).isEqualTo(1));
    }

    @Test
    void aDecoratorThatSkipsTheTaskFailsTheFuture() {
        rig.options.taskDecorator(task -> () -> {});

        assertThatThrownBy(rig.start().submitResumable(() -> true)::get).hasMessageContaining("decorator");
    }

    @Test
    void aFullQueueRefusesUntilATaskIsCancelled() throws Exception {
        decorate();
        rig.options.queueCapacity(1);
        TaskGroup jobs = rig.start();
        rig.block();
        Future<?> first = jobs.submit(() -> events.add("first"));

        assertThatThrownBy(() -> jobs.execute(() -> events.add("refused")))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContainingAll("\"jobs\"", "rpc-resources.executor.queue-capacity");
        first.cancel(false);
        Future<?> second = jobs.submit(() -> events.add("second"));
        rig.unblock();
        second.get();

        assertThat(events).containsExactly("second");
        assertThat(rig.jobs().rejected()).isEqualTo(1);
        assertThat(rig.jobs().cancelled()).isEqualTo(1);
    }

    @Test
    void halfOfALongQueueCanBeCancelledFromItsFarEnd() {
        rig.options.queueCapacity(200_000);
        TaskGroup jobs = rig.start();
        rig.block();
        List<Future<?>> futures = new ArrayList<>();
        for (int i = 0; i < 200_000; i++) {
            futures.add(jobs.submit(() -> {}));
        }

        for (int i = futures.size() - 1; i >= 100_000; i--) {
            futures.get(i).cancel(false);
        }

        assertThat(rig.jobs().cancelled()).isEqualTo(100_000);
        assertThat(rig.jobs().queued()).isEqualTo(100_000);
    }

    @Test
    void aReservationThatCanNeverFitIsRefusedAtOnce() {
        TaskGroup jobs = rig.start(group -> group.memoryLimit(100));

        assertThatThrownBy(() -> jobs.withReservation(101).execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContainingAll("101", "rpc-resources.executor.groups.jobs.memory-limit");
        assertThatThrownBy(() -> jobs.withReservation(-1)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aFailureGoesToTheFutureOrTheHandlerAndCostsNoWorker() throws Exception {
        TaskGroup jobs = rig.start();
        Runnable fails = () -> {
            Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> events.add(e.getMessage()));
            throw new AssertionError("boom");
        };
        assertThatThrownBy(jobs.submit(fails)::get).hasRootCauseMessage("boom");
        jobs.execute(fails);

        assertThat(jobs.submit(() -> "alive").get()).isEqualTo("alive");
        assertThat(events).containsExactly("boom");
        assertThat(rig.jobs().failed()).isEqualTo(2);
    }

    @Test
    void anInterruptDoesNotLeakIntoTheNextTask() throws Exception {
        TaskGroup jobs = rig.start();
        rig.block();
        jobs.execute(() -> Thread.currentThread().interrupt());
        Future<Boolean> next = jobs.submit(Thread::interrupted);
        rig.unblock();

        assertThat(next.get()).isFalse();
    }

    @Test
    void shutdownRunsWhatWasAcceptedAndLeavesOtherGroupsAlone() throws Exception {
        TaskGroup jobs = rig.start();
        rig.block();
        jobs.execute(() -> events.add("accepted"));
        jobs.withPriority(Priority.HIGH).shutdown();

        assertThat(jobs.isShutdown()).isTrue();
        assertThat(jobs.awaitTermination(1, MILLISECONDS)).isFalse();
        assertThatThrownBy(() -> jobs.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        rig.unblock();
        assertThat(jobs.awaitTermination(30, SECONDS)).isTrue();
        assertThat(jobs.isTerminated()).isTrue();
        assertThat(events).containsExactly("accepted");
        assertThat(rig.scheduler.group("blocker").submit(() -> "ran").get()).isEqualTo("ran");
    }

    @Test
    void shutdownNowInterruptsAndHandsBackTheUndecoratedTasksInOrder() throws Exception {
        decorate();
        TaskGroup jobs = rig.start();
        Future<Boolean> running = jobs.submit(() -> new CountDownLatch(1).await(60, SECONDS));
        Runnable plain = () -> events.add("plain");
        jobs.execute(plain);
        AtomicInteger steps = new AtomicInteger();
        Future<Void> resumable = jobs.withPriority(Priority.HIGH).submitResumable(() -> steps.incrementAndGet() == 3);

        List<Runnable> returned = jobs.shutdownNow();

        assertThat(returned).containsExactly(plain, (Runnable) resumable);
        assertThatThrownBy(running::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(jobs.awaitTermination(30, SECONDS)).isTrue();
        returned.forEach(Runnable::run);
        assertThat(resumable).isDone();
        assertThat(steps).hasValue(3);
    }

    @Test
    void invokeAnyGivesTheFirstSuccessOrTheLastFailure() throws Exception {
        TaskGroup jobs = rig.start();
        Callable<String> fails = () -> {
            throw new IOException("no");
        };

        assertThat(jobs.invokeAny(List.of(fails, () -> "yes"))).isEqualTo("yes");
        assertThatThrownBy(() -> jobs.invokeAny(List.of(fails, fails))).hasRootCauseMessage("no");
        assertThatThrownBy(() -> jobs.invokeAny(List.of())).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void invocationsThatTimeOutLeaveNothingQueued() throws Exception {
        TaskGroup jobs = rig.start();
        List<Callable<String>> tasks = List.of(() -> "a", () -> "b");
        rig.block();

        assertThat(jobs.invokeAll(tasks, 5, MILLISECONDS)).allMatch(Future::isCancelled);
        assertThatThrownBy(() -> jobs.invokeAny(tasks, 5, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(rig.jobs().queued()).isZero();
    }

    @Test
    void everyTaskEndsExactlyOnceWhenSubmitsCancelsAndPausesRace() throws Exception {
        int submitters = 4;
        int each = 2000;
        rig.options.threads(3);
        TaskGroup jobs =
                rig.start(new JvmClocks(), group -> group.memoryLimit(100).cpuLimit(CpuLimit.cores(0.8)));
        Queue<Future<?>> futures = new ConcurrentLinkedQueue<>();
        List<Callable<Object>> callers = IntStream.range(0, submitters)
                .mapToObj(seed -> Executors.callable(() -> submitAndCancel(jobs, each, new Random(seed), futures)))
                .toList();
        ExecutorService pool = Executors.newFixedThreadPool(submitters);
        for (Future<Object> caller : pool.invokeAll(callers)) {
            caller.get();
        }
        pool.shutdown();
        jobs.shutdown();

        assertThat(jobs.awaitTermination(100, SECONDS)).isTrue();
        assertThat(futures).allMatch(Future::isDone);
        ExecutorSnapshot.Group figures = rig.jobs();
        assertThat(figures.completed() + figures.cancelled()).isEqualTo((long) submitters * each);
        assertThat(figures.cancelled())
                .isEqualTo(futures.stream().filter(Future::isCancelled).count());
        assertThat(figures.reservedBytes()).isZero();
    }

    private static void submitAndCancel(TaskGroup jobs, int tasks, Random random, Queue<Future<?>> all) {
        List<Future<?>> own = new ArrayList<>();
        for (int i = 0; i < tasks; i++) {
            TaskGroup view = jobs.withPriority(List.of(Priority.values()).get(random.nextInt(5)))
                    .withReservation(random.nextInt(60));
            long lengthNanos = random.nextInt(20) == 0 ? 2_500_000 : 0;
            AtomicLong endNanos = new AtomicLong();
            BooleanSupplier done = () -> {
                endNanos.compareAndSet(0, System.nanoTime() + lengthNanos);
                return System.nanoTime() - endNanos.get() >= 0;
            };
            own.add(
                    random.nextBoolean()
                            ? view.submitResumable(done::getAsBoolean)
                            : view.submit(() -> {
                                while (!done.getAsBoolean()) {
                                    Tasks.checkpoint();
                                }
                            }));
            if (random.nextInt(3) == 0) {
                LockSupport.parkNanos(200_000);
                own.get(Math.max(0, i - random.nextInt(20))).cancel(random.nextBoolean());
            }
        }
        all.addAll(own);
    }
}
