package io.github.rpcresources.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Eventually.workersPark;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.BatchingSettings;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.JobRegistry;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.RouteRegistry;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.StreamSettings;
import io.github.rpcresources.testing.AsyncSlots;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeLoad;
import io.github.rpcresources.testing.TestCallers;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.time.internal.Wait;
import io.github.rpcresources.util.internal.DaemonThreads;
import io.github.rpcresources.util.internal.Recovery;
import io.github.rpcresources.util.internal.TimerThread;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Advice about real pools and groups, on fake time: {@link CoreRules}, {@link CoreTotals} and {@link TotalSources} together. */
class ReportingAdviceTest {
    private final FakeClocks clocks = new FakeClocks();
    private final SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
    private final Ledger ledger = new Ledger(true, clocks, windows);
    private final TimerThread timer = new TimerThread(
            new DaemonThreads("timer"), System::nanoTime, new Recovery(ReportingAdviceTest.class, "The timer failed"));
    private SlotPoolRegistry pools;
    private DefaultPriorityExecutor scheduler;
    private MethodRegistry methods;
    private Settings settings;
    private Reporting reporting;

    private void start(Consumer<SlotOptions> server, Consumer<ExecutorOptions> executor) {
        settings = Settings.builder()
                .slots(server)
                .slots(slots -> slots.maxWait(Duration.ofHours(1)))
                .executor(executor)
                .build();
        pools = new SlotPoolRegistry(
                PoolSettings.of(settings), windows, clocks, timer, Runnable::run, cause -> Wait.NONE);
        scheduler = new DefaultPriorityExecutor(
                ExecutorSettings.of(settings), ledger, windows, new FakeLoad(), timer, Runnable::run);
        var batching = new Batching(BatchingSettings.of(settings), MethodMatch.rulesOf(settings), windows);
        methods = new MethodRegistry(MethodMatch.rulesOf(settings), ledger, windows, pools.server(), batching::covers);
        reporting = new Reporting(
                settings,
                new DefaultCalls(
                        ledger,
                        pools.server(),
                        methods,
                        new RouteRegistry(ledger, windows, pools.server()),
                        new JobRegistry(ledger, windows),
                        TestCallers.of(ledger),
                        new LoadMeter(false, ledger.clocks(), () -> 0),
                        Runnable::run),
                pools,
                scheduler,
                batching,
                new Backlogs(StreamSettings.of(Settings.DEFAULTS), System::nanoTime));
    }

    private void change(Settings next) {
        settings = next;
        methods.reconfigure(MethodMatch.rulesOf(next), true);
        pools.server().reconfigure(PoolSettings.of(next));
        reporting.reconfigure(next);
    }

    private TrafficCounters stream(String method) {
        return methods.plan(method, "server-streaming").stats().traffic();
    }

    private void start(Consumer<SlotOptions> server) {
        start(server, executor -> {});
    }

    @AfterEach
    void stop() {
        timer.close();
        scheduler.close(Duration.ZERO);
    }

    private List<Advice> advice() {
        return reporting.review(reporting.facts()).advice();
    }

    private void eachSecond(int seconds, Runnable second) {
        for (int i = 0; i < seconds; i++) {
            second.run();
            reporting.tick();
            windows.tick();
        }
    }

    private void idle(int seconds) {
        eachSecond(seconds, () -> clocks.pass(ofSeconds(1)));
    }

    private void saturateTheCpu() {
        clocks.setAvailableCores(1);
        eachSecond(10, () -> clocks.work(ofSeconds(1)));
    }

    /** Plays the same 20 s of Poisson arrivals, each of which holds its slot for 10 ms. */
    private void play(SlotPool pool, double perMilli) {
        Random random = new Random(1);
        Map<Integer, List<Slot>> due = new HashMap<>();
        AtomicInteger now = new AtomicInteger();
        double nextArrival = 0;
        for (; now.get() < 20_000; now.incrementAndGet()) {
            due.getOrDefault(now.get(), List.of()).forEach(Slot::close);
            for (; nextArrival <= now.get(); nextArrival += random.nextExponential() / perMilli) {
                var unused = AsyncSlots.ask(pool)
                        .thenAccept(slot -> due.computeIfAbsent(now.get() + 10, at -> new ArrayList<>())
                                .add(slot));
            }
            eachSecond(1, () -> clocks.pass(ofMillis(1)));
        }
    }

    @Test
    void aHealthyAppGetsNone() {
        start(slots -> slots.limit(32), executor -> executor.group("chores", group -> {}));
        TrafficCounters quiet = stream("a.B/Watch");
        eachSecond(200, () -> {
            try (CpuScope scope = ledger.open("work")) {
                clocks.work(ofSeconds(1));
            }
            quiet.countMessage(10);
        });

        play(pools.server(), 0.5);

        assertThat(advice()).isEmpty();
    }

    @Test
    void theAdvisedLimitLetsNinetyNinePercentThroughAndEndsTheAdvice() {
        start(slots -> slots.limit(10));
        play(pools.server(), 0.8);
        assertThat(pools.server().figures().waited())
                .isGreaterThan(pools.server().figures().arrivals() / 10);
        Matcher advised = Pattern.compile("Set rpc-resources.slots.limit to (\\d+), which would have let 99%")
                .matcher(advice().get(0).suggestion());
        assertThat(advised.find()).isTrue();
        assertThat(Integer.parseInt(advised.group(1))).isLessThan(30);

        start(slots -> slots.limit(Integer.parseInt(advised.group(1))));
        play(pools.server(), 0.8);

        assertThat(pools.server().figures().waited())
                .isLessThanOrEqualTo(pools.server().figures().arrivals() / 100);
        assertThat(advice()).isEmpty();
    }

    @Test
    void aPoolNearSaturationIsNamedBeforeAnythingIsRefusedAndOnlyWhileItLasts() {
        start(slots -> {});

        play(pools.pool("db", 35), 2.1);

        assertThat(pools.all().find("db").orElseThrow().figures().rejected()).isZero();
        assertThat(advice()).singleElement().asString().contains("pool db", "Near saturation", "slots().pool()");
        idle(60);
        assertThat(advice()).isEmpty();
    }

    @Test
    void aRaisedLimitIsNotBlamedForTheRefusalsOfTheOldOne() {
        start(slots -> slots.limit(4).queueCapacity(2));
        play(pools.server(), 0.8);
        assertThat(advice()).isNotEmpty();

        change(Settings.builder().slots(slots -> slots.limit(40)).build());

        assertThat(advice()).isEmpty();
    }

    @Test
    void withRefusalsTheLimitIsToBeRaisedInSteps() {
        start(slots -> slots.limit(4).queueCapacity(2));

        play(pools.server(), 0.8);

        assertThat(advice()).singleElement().asString().contains("were refused", "in steps towards 7");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 23, 35})
    void aHigherLimitIsNeverAdvisedWhileTheCpuIsSaturated(int limit) {
        start(slots -> slots.limit(limit).queueCapacity(20));
        play(pools.server(), 2.1);

        saturateTheCpu();

        assertThat(advice())
                .singleElement()
                .extracting(Advice::suggestion)
                .asString()
                .contains("CPU is saturated")
                .doesNotContain("slots.limit");
    }

    @Test
    void aSaturatedServerWithNoLimitIsToldToSetOne() {
        start(slots -> {});
        play(pools.server(), 0.9);
        assertThat(advice()).isEmpty();

        saturateTheCpu();

        assertThat(advice()).singleElement().asString().contains("rpc-resources.slots.limit to adaptive");
    }

    @Test
    void aBriefSpikeWithholdsAHigherLimitButIsNotCalledSaturation() {
        start(slots -> {});
        clocks.setAvailableCores(1);
        eachSecond(4, () -> clocks.work(ofSeconds(1)));
        play(pools.server(), 0.9);
        assertThat(advice()).isEmpty();

        play(pools.pool("db", 10), 0.8);

        assertThat(advice())
                .singleElement()
                .extracting(Advice::suggestion)
                .asString()
                .contains("part of the last minute")
                .doesNotContain("Set ");
    }

    private Workload methodLimitedTo(int limit) {
        Settings.Builder next = settings.toBuilder();
        next.entry(OperationRule.METHODS, "reports")
                .write(Settings.key("methods.*.match"), "a.Reports/*", "the test")
                .write(Settings.key("methods.*.limit"), String.valueOf(limit), "the test");
        change(next.build());
        return methods.plan("a.Reports/Build", "unary").workload();
    }

    private void arrive(Workload workload, int calls) {
        for (int i = 0; i < calls; i++) {
            pools.server().arrive(new Ticket(workload, Priority.NORMAL, 0, Ticket.NO_DEADLINE) {
                @Override
                protected void onGranted() {}

                @Override
                protected void onRefused(RefusalReason reason) {}
            });
        }
    }

    @Test
    void waitingUnderAMethodsOwnLimitIsNotBlamedOnThePool() throws Exception {
        start(slots -> slots.limit(16));
        arrive(methodLimitedTo(2), 30);
        for (int i = 0; i < 5000; i++) {
            pools.server().acquire(Priority.NORMAL).close();
        }

        assertThat(pools.server().stats().depth().lastMinute().p90()).isGreaterThan(16);
        assertThat(advice()).isEmpty();
    }

    @Test
    void oneCallThatMeetsAMethodsLimitHidesNoAdviceOnThePool() {
        start(slots -> {});
        arrive(methodLimitedTo(1), 2);
        play(pools.server(), 0.9);

        saturateTheCpu();

        assertThat(advice()).singleElement().asString().contains("rpc-resources.slots.limit to adaptive");
    }

    @Test
    void aMethodsLimitThatRefusesIsNamed() {
        start(slots -> slots.limit(16).queueCapacity(5));
        methodLimitedTo(9);
        arrive(methodLimitedTo(2), 200);

        assertThat(advice())
                .singleElement()
                .asString()
                .contains("methods.reports.limit, which is 2, refused 193 calls of a.Reports/*")
                .doesNotContain("slots.limit");
    }

    @Test
    void refusalsAreNewsHoweverFewArriveAndTheQueuesPartIsNamed() {
        start(slots -> slots.limit(1).queueCapacity(1));
        arrive(pools.server().workload("method", null), 8);

        assertThat(advice())
                .singleElement()
                .asString()
                .contains(
                        "6 of 8 arrivals were refused under rpc-resources.slots.limit, mostly because the queue is full",
                        "slots.queue-capacity from 1");
    }

    @Test
    void refusalsByAnAdaptiveLimitAreNotBlamedOnAMethod() {
        start(slots -> slots.adaptiveLimit().queueCapacity(0));
        Queue<Slot> atTheResource = new ArrayDeque<>();
        for (int millis = 0; millis < 2000; millis++) {
            for (int i = 0; i < 3; i++) {
                var unused = AsyncSlots.ask(pools.server()).thenAccept(atTheResource::add);
            }
            clocks.pass(Duration.ofMillis(1));
            atTheResource.remove().close();
        }

        assertThat(advice())
                .singleElement()
                .asString()
                .contains("adaptive limit reached", "is the bottleneck")
                .doesNotContain("methods");
    }

    @Test
    void onlyAStreamOfManySmallMessagesIsToldToBatch() {
        start(slots -> {});

        for (int i = 0; i < 50_000; i++) {
            stream("a.B/Chatty").countMessage(32);
            stream("a.B/Bulky").countMessage(100_000);
            stream("a.B/Brief").countMessage(32);
            stream("a.B/Brief").countCall();
        }
        idle(10);

        assertThat(advice())
                .singleElement()
                .asString()
                .contains("a.B/Chatty", "5000 messages a second", "32 bytes", "batching.enabled=true");
    }

    @Test
    void thePoolBehindALargeShareIsNamedOnceStartupIsOver() {
        start(slots -> {});
        Runnable busySecond = () -> {
            clocks.work(ofSeconds(1));
            ledger.sample();
        };
        eachSecond(170, busySecond);
        assertThat(advice()).isEmpty();

        eachSecond(20, busySecond);

        assertThat(advice()).singleElement().asString().contains("100% of the 1 cores", "the threads of main");
    }

    @Test
    void aGroupThatRefusesTasksIsNamed() {
        start(slots -> {}, executor -> executor.group("jobs", group -> group.memoryLimit(1)));

        assertThatThrownBy(() -> scheduler.group("jobs").withReservation(2).execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class);

        assertThat(advice()).singleElement().asString().contains("group jobs", "refused 1 tasks");
    }

    @Test
    void aGroupThatOverrunsIsToldToCheckIn() throws Exception {
        start(slots -> {}, executor -> executor.group("reindex", group -> group.cpuLimit(CpuLimit.cores(0.1))));

        scheduler.group("reindex").submit(() -> clocks.work(ofMillis(500))).get();

        eventually(() -> !advice().isEmpty());
        assertThat(advice()).singleElement().asString().contains("group reindex", "Tasks.checkpoint()");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void blockedWorkersWithTasksBehindThemAreToldOfSpareThreads(int spares) {
        start(slots -> {}, executor -> executor.threads(2).spareThreads(spares).group("uploads", group -> {}));
        CountDownLatch finish = new CountDownLatch(1);
        for (int i = 0; i < 4; i++) {
            scheduler.group("uploads").execute(() -> Work.waitFor(finish));
        }
        assertThat(advice()).isEmpty();

        eachSecond(10, () -> {
            workersPark();
            clocks.pass(ofSeconds(1));
            scheduler.tick();
        });

        assertThat(advice())
                .singleElement()
                .asString()
                .contains("blocked", "Raise rpc-resources.executor.spare-threads");
        finish.countDown();
        eventually(() -> advice().isEmpty());
    }

    @Test
    void aGroupWhoseTasksAreBlockedOnThoseThatItsLimitKeepsOutIsToldToAwaitThem() {
        start(slots -> {}, executor -> executor.group("reports", group -> group.maxConcurrency(1)));
        var reports = scheduler.group("reports");
        var parent = reports.submit(
                () -> CompletableFuture.runAsync(() -> {}, reports).get(1, TimeUnit.MINUTES));

        eventually(() -> {
            clocks.pass(ofSeconds(1));
            scheduler.tick();
            assertThat(advice())
                    .singleElement()
                    .asString()
                    .contains("group reports", "stuck", "Tasks.await", "groups.reports.max-concurrency");
        });

        parent.cancel(true);
        eventually(() -> advice().isEmpty());
    }

    @Test
    void aGroupBehindTheHeapThresholdIsToldOfHeapWait() throws Exception {
        System.gc(); // The threshold goes by the last collection, so there must have been one.
        Consumer<ExecutorOptions> executor = options -> options.heapThreshold(1e-9)
                .heapWait(Duration.ofHours(1))
                .group("flush", group -> group.priority(Priority.BACKGROUND));
        start(slots -> {}, executor);
        var flush = scheduler.group("flush").submit(() -> "flushed");

        clocks.pass(ofSeconds(10));

        assertThat(advice()).singleElement().asString().contains("group flush", "rpc-resources.executor.heap-wait");
        scheduler.reconfigure(ExecutorSettings.of(settings.toBuilder()
                .executor(options -> options.heapWait(ofSeconds(10)))
                .build()));
        assertThat(flush.get()).isEqualTo("flushed");
        assertThat(advice()).isEmpty();
    }

    @Test
    void aGroupThatIsAlwaysHeldBackIsToldByWhichProperty() {
        start(slots -> {}, executor -> executor.group("reindex", group -> group.maxConcurrency(1)));
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch finish = new CountDownLatch(1);
        for (int i = 0; i < 3; i++) {
            scheduler.group("reindex").execute(() -> {
                started.countDown();
                while (finish.getCount() > 0) {
                    Thread.onSpinWait();
                }
            });
        }
        Work.waitFor(started);

        eachSecond(60, () -> {
            clocks.pass(ofSeconds(1));
            scheduler.tick();
        });

        assertThat(advice())
                .singleElement()
                .asString()
                .contains("2 tasks queued", "raise rpc-resources.executor.groups.reindex.max-concurrency");
        saturateTheCpu();
        assertThat(advice()).singleElement().asString().doesNotContain("raise");
        finish.countDown();
    }
}
