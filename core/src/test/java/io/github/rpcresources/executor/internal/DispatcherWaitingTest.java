package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.ForwardingFuture.SimpleForwardingFuture;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Work;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tasks that wait for tasks.
 *
 * <p>Also covers {@link KnownWait}, {@link AwaitedFutures}, {@link Task} and {@code Tasks}.
 */
class DispatcherWaitingTest {
    @RegisterExtension
    final Rig rig = new Rig();

    /** A way to run work in a group, and wait for it. */
    enum Way {
        GET,
        TIMED_GET,
        INVOKE_ALL,
        INVOKE_ANY,
        OWN_STAGE,
        TWO_OWN_STAGES,
        AWAIT,
        AWAIT_A_LATER_STAGE,
        JOIN,
        JOIN_A_LATER_STAGE,
        OWN_FUTURE,
        COMPLETION_SERVICE,
        LATCH,
        POLL;

        boolean isKnown() {
            return compareTo(JOIN) < 0;
        }

        int call(TaskGroup group, Callable<Integer> work) throws Exception {
            FutureTask<Integer> own = new FutureTask<>(work);
            return switch (this) {
                case GET -> group.submit(work).get();
                case TIMED_GET -> group.submit(work).get(60, SECONDS);
                case INVOKE_ALL ->
                    group.invokeAll(List.of(() -> 0, work)).get(1).get();
                case INVOKE_ANY -> group.invokeAny(List.of(() -> Integer.parseInt("fails"), work));
                case OWN_STAGE ->
                    group.submitCompletable(work).thenApply(same -> same).join();
                case TWO_OWN_STAGES ->
                    Tasks.await(
                            group.submitCompletable(() -> 0).thenCombine(group.submitCompletable(work), Integer::sum));
                case AWAIT -> {
                    Tasks.await(CompletableFuture.runAsync(own, group));
                    yield own.get();
                }
                case AWAIT_A_LATER_STAGE -> {
                    Tasks.await(CompletableFuture.runAsync(() -> {}, group).thenRunAsync(own, group), ofSeconds(60));
                    yield own.get();
                }
                case JOIN -> {
                    CompletableFuture.runAsync(own, group).join();
                    yield own.get();
                }
                case JOIN_A_LATER_STAGE -> {
                    CompletableFuture.runAsync(() -> {}, group)
                            .thenRunAsync(own, group)
                            .get(60, SECONDS);
                    yield own.get();
                }
                case OWN_FUTURE -> {
                    group.execute(own);
                    yield own.get();
                }
                case COMPLETION_SERVICE -> {
                    var service = new ExecutorCompletionService<Integer>(group);
                    var unused = service.submit(work);
                    yield service.take().get();
                }
                case LATCH -> {
                    CountDownLatch done = new CountDownLatch(1);
                    group.execute(() -> {
                        own.run();
                        done.countDown();
                    });
                    done.await();
                    yield own.get();
                }
                case POLL -> {
                    Future<Integer> future = group.submit(work);
                    while (!future.isDone()) {
                        Thread.sleep(5);
                    }
                    yield future.get();
                }
            };
        }
    }

    static List<Way> knownWays() {
        return Stream.of(Way.values()).filter(Way::isKnown).toList();
    }

    static List<Way> unknownWays() {
        return Stream.of(Way.values()).filter(way -> !way.isKnown()).toList();
    }

    private TaskGroup start(int threads, Consumer<GroupOptions> settings) {
        rig.options.threads(threads);
        return rig.start(settings);
    }

    private TaskGroup other() {
        return rig.scheduler.group("blocker");
    }

    private static List<Future<Integer>> submit(TaskGroup group, int count, Callable<Integer> task) {
        return IntStream.range(0, count).mapToObj(i -> group.submit(task)).toList();
    }

    /** Lets fake time run fast until all are done. */
    private int sum(List<Future<Integer>> futures) throws Exception {
        eventually(() -> {
            rig.pass(ofMillis(500));
            return futures.stream().allMatch(Future::isDone);
        });
        int sum = 0;
        for (Future<Integer> future : futures) {
            sum += future.get();
        }
        return sum;
    }

    private int liveThreads() {
        return rig.scheduler.snapshot().liveThreads();
    }

    private static int descend(Way way, TaskGroup group, int depth) throws Exception {
        return depth == 0 ? 0 : 1 + way.call(group, () -> descend(way, group, depth - 1));
    }

    @ParameterizedTest
    @EnumSource
    void tasksThatWaitOnTheirOwnGroupAndOnAnotherFinish(Way way) throws Exception {
        TaskGroup jobs = start(2, group -> {});

        assertThat(sum(submit(jobs, 6, () -> way.call(other(), () -> descend(way, jobs, 2)))))
                .isEqualTo(12);
    }

    @ParameterizedTest
    @MethodSource("knownWays")
    void waitersThatHoldAllTheirGroupsRoomFinish(Way way) throws Exception {
        TaskGroup jobs = start(4, group -> group.maxConcurrency(2).memoryLimit(100));

        assertThat(sum(submit(jobs, 3, () -> descend(way, jobs, 2)))).isEqualTo(6);
        TaskGroup large = jobs.withReservation(60);
        assertThat(sum(submit(large, 2, () -> descend(way, large, 2)))).isEqualTo(4);
        eventually(() -> assertThat(rig.jobs().reservedBytes()).isZero());
    }

    @ParameterizedTest
    @MethodSource("knownWays")
    void aSerialGroupsTaskCanWaitForAFutureOfItsOwnGroup(Way way) throws Exception {
        TaskGroup jobs = start(2, group -> group.maxConcurrency(1));

        assertThat(sum(submit(jobs, 2, () -> way.call(other(), () -> descend(way, jobs, 1)))))
                .isEqualTo(2);
    }

    @Test
    void twoFullGroupsThatWaitOnEachOtherFinish() throws Exception {
        rig.options.group("blocker", group -> group.maxConcurrency(1));
        TaskGroup jobs = start(2, group -> group.maxConcurrency(1));
        CountDownLatch bothStarted = new CountDownLatch(2);
        List<Future<Integer>> futures = new ArrayList<>();
        for (List<TaskGroup> pair : List.of(List.of(jobs, other()), List.of(other(), jobs))) {
            futures.add(pair.get(0).submit(() -> {
                bothStarted.countDown();
                bothStarted.await();
                return pair.get(1).submit(() -> 1).get();
            }));
        }

        assertThat(sum(futures)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTaskCanWaitForOneThatSomebodyElseSubmitted(boolean completable) throws Exception {
        TaskGroup jobs = start(2, group -> {});
        List<Future<Integer>> shared = new CopyOnWriteArrayList<>();
        CountDownLatch submitted = new CountDownLatch(1);
        List<Future<Integer>> waiters = submit(jobs, 40, () -> {
            submitted.await();
            return shared.get(0).get();
        });
        shared.add(completable ? CompletableFuture.supplyAsync(() -> 1, jobs) : jobs.submit(() -> 1));
        submitted.countDown();

        assertThat(sum(waiters)).isEqualTo(40);
    }

    @Test
    void aSerialGroupKeepsItsOrderAndItsRunsApartWhenAnotherGroupWaitsForIt() throws Exception {
        TaskGroup jobs = start(4, group -> group.maxConcurrency(1));
        List<String> events = new CopyOnWriteArrayList<>();
        CountDownLatch go = new CountDownLatch(1);
        var unused = jobs.submit(() -> {
            go.await();
            jobs.submit(() -> events.add("child")).get();
            return events.add("first");
        });
        jobs.execute(() -> events.add("second"));
        Future<Boolean> last = jobs.submit(() -> events.add("last"));
        Future<Boolean> outsider = other().submit(() -> {
            go.countDown();
            return last.get();
        });

        outsider.get();

        assertThat(events).containsExactly("child", "first", "second", "last");
    }

    @ParameterizedTest
    @MethodSource("unknownWays")
    void noLimitIsPassedForAWaitThatIsOnlySeen(Way way) throws Exception {
        rig.options.group("blocker", group -> group.memoryLimit(256).taskMemory(200));
        TaskGroup jobs = start(2, group -> group.maxConcurrency(1));
        List<Future<Integer>> parents = Stream.of(jobs, other())
                .map(group -> group.submit(() -> descend(way, group, 1)))
                .toList();
        List<GroupHandle> groups = rig.scheduler.groups();

        eventually(() -> {
            rig.pass(ofSeconds(1));
            return groups.get(0).figures().stuckNanos(ThrottleReason.MEMORY_LIMIT)
                            > ofSeconds(20).toNanos()
                    && groups.get(1).figures().stuckNanos(ThrottleReason.MAX_CONCURRENCY)
                            > ofSeconds(20).toNanos();
        });

        assertThat(groups).allMatch(group -> group.snapshot().running() == 1);
        rig.options.group("blocker", group -> group.memoryLimit(400)).group("jobs", group -> group.maxConcurrency(2));
        rig.scheduler.reconfigure(rig.settings());
        assertThat(sum(parents)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "JOIN, true,",
        "JOIN, false,",
        "LATCH, true,",
        "COMPLETION_SERVICE, false,",
        "JOIN, false, 0",
        "JOIN_A_LATER_STAGE, true, 0"
    })
    void aThousandQueuedParentsThatEachBlockOnAChildFinishOnFewThreads(Way way, boolean sameGroup, Integer spares)
            throws Exception {
        if (spares != null) {
            rig.options.spareThreads(spares);
        }
        TaskGroup jobs = start(2, group -> {});
        TaskGroup children = sameGroup ? jobs : other().withPriority(Priority.LOW);
        List<Future<Integer>> parents = submit(jobs, 1000, () -> way.call(children, () -> 1));

        while (!parents.get(999).isDone() && !Thread.currentThread().isInterrupted()) {
            rig.pass(Duration.ofNanos(10_000));
            LockSupport.parkNanos(10_000);
        }

        assertThat(sum(parents)).isEqualTo(1000);
        assertThat(liveThreads()).isLessThan(40);
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(ints = {0, 8})
    void joinsThatNestFarDeeperThanThereAreSpareThreadsFinish(Integer spares) throws Exception {
        if (spares != null) {
            rig.options.spareThreads(spares);
        }
        TaskGroup jobs = start(1, group -> {});

        assertThat(sum(submit(jobs, 2, () -> descend(Way.JOIN, jobs, 50)))).isEqualTo(100);
    }

    @Test
    void knownWaitersForATaskThatIsBlockedOnAnOlderOneOfTheirGroupFinish() throws Exception {
        TaskGroup jobs = start(2, group -> {});
        var last = new CompletableFuture<Integer>();
        Future<Integer> blocked = other().submit(last::join);
        List<Future<Integer>> waiters = submit(jobs, 4, blocked::get);

        jobs.execute(() -> last.complete(1));

        assertThat(sum(waiters)).isEqualTo(4);
    }

    /** Returns a future that is not the JDK's, and that needs another thread to use the executor before it tells its state. */
    private <T> Future<T> ofAnotherKind(Future<T> future) {
        return new SimpleForwardingFuture<>(future) {
            @Override
            public boolean isDone() {
                CompletableFuture.runAsync(rig::jobs).orTimeout(60, SECONDS).join();
                return super.isDone();
            }
        };
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTaskWhoseAwaitedFutureIsDoneLetsNoOtherSubmissionPastTheLimit(boolean fromTheJdk) throws Exception {
        TaskGroup jobs = start(2, group -> group.maxConcurrency(1));
        var woken = new CountDownLatch(1);
        var answer = new CompletableFuture<Integer>() {
            @Override
            public Integer get() throws InterruptedException, ExecutionException {
                other().execute(() -> complete(1));
                woken.await();
                return super.get();
            }
        };
        var lastOfItsOwn = new CountDownLatch(1);
        Future<Integer> parent = jobs.submit(() -> {
            other().execute(() -> Work.waitFor(lastOfItsOwn));
            jobs.execute(() -> {});
            return Tasks.await(fromTheJdk ? answer : ofAnotherKind(answer));
        });
        eventually(answer::isDone);
        lastOfItsOwn.countDown();
        eventually(() -> rig.scheduler.groups().get(1).snapshot().completed() == 2);

        assertThat(rig.jobs().queued()).isOne();
        woken.countDown();
        assertThat(parent.get()).isOne();
    }

    @Test
    void aTaskWithSubmissionsCanAwaitALaterStageOfSomebodyElsesTask() throws Exception {
        TaskGroup jobs = start(2, group -> group.maxConcurrency(1));
        var theirs = new CompletableFuture<CompletableFuture<Integer>>();
        var never = new CompletableFuture<>();
        Future<Integer> waiter = jobs.submit(() -> {
            other().execute(never::join);
            return Tasks.await(theirs.get().thenApply(one -> one + 1));
        });

        theirs.complete(jobs.submitCompletable(() -> 1));

        assertThat(sum(List.of(waiter))).isEqualTo(2);
        never.complete(null);
    }

    @Test
    void tasksThatEachSubmitTheNextLetAnOlderOneInWhileTheirFirstSubmitterIsBlocked() throws Exception {
        TaskGroup jobs = start(2, group -> group.maxConcurrency(2));
        var stop = new CountDownLatch(1);
        var polls = new AtomicInteger();
        Runnable poller = new Runnable() {
            @Override
            public void run() {
                if (polls.incrementAndGet() == 1) {
                    while (rig.jobs().queued() == 0) {
                        Thread.onSpinWait();
                    }
                    rig.pass(ofMillis(1));
                }
                if (stop.getCount() > 0) {
                    jobs.execute(this);
                }
            }
        };
        var firstThread = new CompletableFuture<Thread>();
        Future<Integer> first = jobs.submit(() -> {
            firstThread.complete(Thread.currentThread());
            jobs.execute(poller);
            stop.await();
            return 1;
        });
        eventually(() -> polls.get() > 0 && firstThread.join().getState() == Thread.State.WAITING);

        jobs.execute(stop::countDown);

        assertThat(first.get(60, SECONDS)).isOne();
    }

    @Test
    void theSecondStageOfABlockedTaskPassesALargerTaskThatCannotFit() throws Exception {
        TaskGroup jobs = start(2, group -> group.memoryLimit(100).taskMemory(10));
        var go = new CountDownLatch(1);
        Future<Integer> parent = jobs.withReservation(40).submit(() -> {
            var chained = new CountDownLatch(1);
            CompletableFuture<Integer> second = CompletableFuture.runAsync(
                            () -> List.of(chained, go).forEach(Work::waitFor), jobs)
                    .thenApplyAsync(none -> 1, jobs);
            chained.countDown();
            return second.join();
        });
        eventually(() -> rig.jobs().running() == 2);
        Future<Integer> large = jobs.withReservation(80).submit(() -> 1);

        go.countDown();

        assertThat(sum(List.of(parent, large))).isEqualTo(2);
    }

    @Test
    void aLaterStageDoesNotKeepTheFirstResult() {
        var result = new AtomicReference<WeakReference<int[]>>();
        CompletableFuture<Integer> length = start(1, group -> {})
                .submitCompletable(() -> {
                    int[] large = new int[1000];
                    result.set(new WeakReference<>(large));
                    return large;
                })
                .thenApply(large -> large.length);
        length.join();

        eventually(() -> {
            System.gc();
            return result.get().refersTo(null);
        });
        assertThat(length).isCompletedWithValue(1000);
    }

    @Test
    void aLimitIsPassedByOneTaskAtATime() throws Exception {
        TaskGroup jobs = start(8, group -> group.memoryLimit(100).taskMemory(25));
        CountDownLatch allStarted = new CountDownLatch(4);
        AtomicInteger mostReserved = new AtomicInteger();
        Callable<Integer> child =
                () -> mostReserved.accumulateAndGet((int) rig.jobs().reservedBytes(), Math::max);

        sum(submit(jobs, 4, () -> {
            allStarted.countDown();
            allStarted.await();
            return jobs.invokeAll(Collections.nCopies(10, child)).size();
        }));

        assertThat(mostReserved).hasValue(125);
    }

    @Test
    void aLongQueueOfWaitersTakesFewThreads() throws Exception {
        TaskGroup jobs = start(2, group -> {});
        TaskGroup low = other().withPriority(Priority.BACKGROUND);

        // Fake time stands still, or any thread that was slow to wake would seem to be blocked.
        for (Future<Integer> waiter :
                submit(jobs, 2000, () -> low.submit(() -> 1).get())) {
            assertThat(waiter.get()).isOne();
        }
        assertThat(liveThreads()).isLessThanOrEqualTo(4);
    }

    @Test
    void aFanOutRunsOnAllWorkers() throws Exception {
        TaskGroup jobs = start(3, group -> {});
        CountDownLatch together = new CountDownLatch(3);
        Callable<Boolean> part = () -> {
            together.countDown();
            return together.await(30, SECONDS);
        };

        for (Future<Boolean> met :
                jobs.submit(() -> jobs.invokeAll(Collections.nCopies(3, part))).get()) {
            assertThat(met.get()).isTrue();
        }
    }

    @Test
    void recursionTakesThreadsByItsDepthAndNotItsSize() throws Exception {
        TaskGroup jobs = start(2, group -> {});

        assertThat(jobs.submit(() -> leaves(jobs, 10)).get()).isEqualTo(1024);
        assertThat(liveThreads()).isLessThan(100);
    }

    private static int leaves(TaskGroup group, int depth) throws Exception {
        if (depth == 0) {
            return 1;
        }
        List<Future<Integer>> halves = submit(group, 2, () -> leaves(group, depth - 1));
        return halves.get(0).get() + halves.get(1).get();
    }

    @Test
    void aChainPastTheBoundIsRefusedAndTheExecutorGoesOn() throws Exception {
        TaskGroup jobs = start(1, group -> {});
        AtomicInteger depth = new AtomicInteger();
        CompletableFuture<Integer> refusedAt = new CompletableFuture<>();
        Callable<Integer> deeper = new Callable<>() {
            @Override
            public Integer call() throws Exception {
                try {
                    return refusedAt.isDone() || depth.incrementAndGet() > 2000
                            ? 0
                            : jobs.submit(this).get();
                } catch (RejectedExecutionException e) {
                    assertThat(e).hasMessageContainingAll("jobs", "1024 tasks are waiting");
                    refusedAt.complete(depth.get());
                    return 0;
                }
            }
        };

        jobs.submit(deeper).get();

        assertThat(refusedAt).isCompletedWithValue(1025);
        assertThat(jobs.submit(() -> descend(Way.GET, jobs, 3)).get()).isEqualTo(3);
    }

    @Test
    void whatAWaiterUsedCountsAgainstTheCpuLimitBeforeItsChildStarts() throws Exception {
        TaskGroup jobs = start(2, group -> group.cpuLimit(CpuLimit.cores(0.1)));
        rig.block();
        Future<Integer> parent = jobs.submit(() -> {
            rig.clocks.work(ofMillis(30));
            return jobs.submit(() -> 1).get();
        });

        eventually(() -> assertThat(rig.jobs().throttledBy()).isEqualTo("cpu-limit"));
        assertThat(rig.jobs().queued()).isOne();
        assertThat(sum(List.of(parent))).isOne();
    }

    @Test
    void cancellingAWaiterLeavesNothingHeld() {
        TaskGroup jobs = start(1, group -> group.taskMemory(8));
        CountDownLatch childStarted = new CountDownLatch(1);
        CountDownLatch finish = new CountDownLatch(1);
        Future<?> parent = jobs.submit(() -> other().submit(() -> {
                    childStarted.countDown();
                    Work.waitFor(finish);
                })
                .get());
        Work.waitFor(childStarted);

        parent.cancel(true);

        eventually(() -> assertThat(rig.jobs().cancelled()).isOne());
        assertThat(rig.jobs().running()).isZero();
        assertThat(rig.jobs().reservedBytes()).isZero();
        finish.countDown();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void anyTreeOfKnownWaitsFinishesUnderAnyMixOfLimits(int seed) throws Exception {
        Random random = new Random(seed);
        Consumer<GroupOptions> limits =
                group -> group.maxConcurrency(2 + random.nextInt(3)).memoryLimit(100);
        rig.options.spareThreads(random.nextInt(3)).group("blocker", limits);
        List<TaskGroup> groups = List.of(start(1 + random.nextInt(3), limits), other());
        rig.heap.shareAfterCollection = rig.heap.liveShare = seed % 3 == 0 ? 0.95 : 0;
        List<Future<Integer>> roots = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            long branchSeed = random.nextLong();
            roots.add(groups.get(i % 2).submit(() -> branch(groups, knownWays(), new Random(branchSeed), 3)));
        }

        assertThat(sum(roots)).isEqualTo(6 * 8);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void anyTreeOfAnyWaitsFinishesWithNoLimitSet(int seed) throws Exception {
        Random random = new Random(seed);
        rig.options.heapWait(ofSeconds(1));
        List<TaskGroup> groups = List.of(start(1 + random.nextInt(3), group -> {}), other());
        rig.heap.shareAfterCollection = rig.heap.liveShare = seed % 3 == 0 ? 0.95 : 0;
        List<Future<Integer>> roots = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            Random own = new Random(random.nextLong());
            roots.add(groups.get(i % 2).submit(() -> branch(groups, List.of(Way.values()), own, 3)));
        }

        assertThat(sum(roots)).isEqualTo(6 * 8);
    }

    private static <T> T anyOf(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static int branch(List<TaskGroup> groups, List<Way> ways, Random random, int depth) throws Exception {
        int leaves = depth == 0 ? 1 : 0;
        for (int i = 0; i < 2 && depth > 0; i++) {
            TaskGroup group = anyOf(random, groups)
                    .withPriority(anyOf(random, List.of(Priority.values())))
                    .withReservation(25L * random.nextInt(5));
            Way way = anyOf(random, ways);
            Random own = new Random(random.nextLong());
            leaves += way.call(group, () -> branch(groups, ways, own, depth - 1));
        }
        return leaves;
    }
}
