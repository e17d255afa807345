package io.github.rpcresources.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Also covers {@link SettingsInForce}. */
class EngineReconfigureTest {
    private static final String UNARY = Rpc.UNARY.getFullMethodName();
    private static final String SERVICE = Rpc.SERVICE + "/*";

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private Engine engine() {
        return Engine.of(rpc.resources);
    }

    private void change(Consumer<Settings.Builder> change) {
        Settings.Builder settings = engine().settings().toBuilder();
        change.accept(settings);
        engine().configuration().change(settings.build());
    }

    /** Sets the limit of the entry for a match, which is also its label. Empty text takes the limit away. */
    private static void limit(Settings.Builder settings, String match, Object slots) {
        settings.entry(OperationRule.METHODS, match)
                .write(Settings.key("methods.*.match"), match, "the test")
                .write(Settings.key("methods.*.limit"), slots.toString(), "the test");
    }

    private Plan plan() {
        return engine().methods().plan(UNARY, "unary");
    }

    @Test
    void settingsComeBackFromTheirBuilderUnchanged() {
        Settings settings = Settings.builder()
                .cpu(cpu ->
                        cpu.enabled(false).sampleInterval(Duration.ofMillis(7)).callerHeader("x-tenant"))
                .slots(slots -> slots.limit(3)
                        .queueCapacity(4)
                        .queueBytes(5)
                        .maxWait(Duration.ofMillis(6))
                        .enforce(false))
                .executor(executor -> executor.threads(3)
                        .group("jobs", group -> group.memoryLimit(9).taskMemory(2)))
                .batching(batching -> batching.enabled(true).memoryLimitBytes(1 << 20))
                .method(SERVICE, method -> method.limit(2))
                .method(UNARY, method -> method.priority(Priority.HIGH))
                .build();

        assertThat(settings.toBuilder().build()).isEqualTo(settings);
    }

    @Test
    void aChangeThatTakesARestartIsNamedAndNothingIsApplied() {
        rpc.resources = rpc.settings
                .executor(executor -> executor.group("old", group -> {}))
                .build();
        Settings before = engine().settings();
        Settings wanted = Settings.builder()
                .slots(slots -> slots.limit(1))
                .cpu(cpu -> cpu.enabled(false))
                .executor(executor -> executor.threads(3).group("new", group -> {}))
                .build();

        assertThatThrownBy(() -> engine().configuration().change(wanted))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(
                        "restart",
                        "cpu.enabled",
                        "executor.threads",
                        "add executor.groups.new",
                        "remove executor.groups.old");
        assertThat(engine().settings()).isSameAs(before);
        assertThat(rpc.pool().limit()).isNull();
    }

    @Test
    void aClosedEngineTakesNoSettings() {
        rpc.resources = rpc.settings.build();
        rpc.resources.close();

        assertThatThrownBy(() -> change(settings -> {})).hasMessageContaining("closed");
    }

    @Test
    void aNewEntryChangesThePlanAndKeepsTheFigures() {
        rpc.resources = rpc.settings.build();
        Plan before = plan();

        change(settings -> settings.method(UNARY, method -> method.priority(Priority.HIGH)));

        assertThat(plan().priority()).isEqualTo(Priority.HIGH);
        assertThat(plan().stats()).isSameAs(before.stats());
        assertThat(rpc.figures(Rpc.UNARY).priority()).isEqualTo(Priority.HIGH);
    }

    @Test
    void aMethodLimitCountsItsHoldersThroughChangesAndFreesItsWaitersWhenRemoved() {
        rpc.resources =
                rpc.settings.slots(slots -> slots.maxWait(Duration.ofHours(1))).build();
        change(settings -> limit(settings, UNARY, 1));
        DefaultSlotPool pool = engine().pools().server();
        Workload stream = plan().workload();
        pool.occupy(stream);
        List<Probe> calls = List.of(arrive(), arrive(), arrive());

        change(settings -> limit(settings, UNARY, 2));
        assertThat(calls).map(call -> call.granted.isDone()).containsExactly(true, false, false);

        change(settings -> limit(settings, UNARY, ""));
        assertThat(calls).allMatch(call -> call.granted.isDone());

        change(settings -> limit(settings, UNARY, 1));
        pool.vacate(stream);
        calls.forEach(Ticket::abandon);
        assertThat(List.of(arrive(), arrive()))
                .map(call -> call.granted.isDone())
                .containsExactly(true, false);
    }

    @Test
    void adviceOnSettingsFollowsThem() {
        rpc.resources = rpc.settings
                .method(UNARY, method -> method.priority(Priority.HIGH))
                .build();
        engine().wiring().noteServed(UNARY);
        assertThat(rpc.resources.snapshot().advice()).singleElement().asString().contains("do nothing");

        change(settings -> settings.slots(slots -> slots.limit(8)));

        assertThat(rpc.resources.snapshot().advice()).isEmpty();
    }

    @Test
    void batchingSwitchedOnReachesNewStreamsAndSaysWhatItMisses() {
        rpc.serve(Rpc.DOWNLOAD, Rpc.answering(() -> {})).start();
        assertThat(rpc.call(Rpc.DOWNLOAD).status().isOk()).isTrue();

        change(settings -> settings.batching(batching -> batching.enabled(true).memoryLimitBytes(2 << 20)));

        assertThat(rpc.call(Rpc.DOWNLOAD).status().isOk()).isTrue();
        assertThat(rpc.resources.snapshot().batching().methods())
                .map(row -> row.side())
                .containsExactly("server");
        assertThat(rpc.resources.snapshot().batching().memoryLimit()).isEqualTo(2 << 20);
        assertThat(rpc.resources.snapshot().advice())
                .anyMatch(advice -> advice.finding().contains("channels"));

        change(settings -> settings.batching(batching -> batching.enabled(false)));

        assertThat(rpc.resources.snapshot().batching().state()).isEqualTo("off");
        assertThat(engine().methods()
                        .plan(Rpc.DOWNLOAD.getFullMethodName(), "server-streaming")
                        .batched())
                .isFalse();
    }

    @Test
    void noSlotIsLostOrCountedTwiceWhileSettingsRaceWithTraffic() throws Exception {
        rpc.resources =
                rpc.settings.slots(slots -> slots.maxWait(Duration.ofHours(1))).build();
        change(settings -> limit(settings, SERVICE, 2));
        DefaultSlotPool pool = engine().pools().server();
        AtomicInteger ended = new AtomicInteger();

        raceWithChanges(ended, () -> {
            Workload stream = plan().workload();
            Probe call = arrive();
            pool.occupy(stream);
            pool.vacate(stream);
            call.granted.orTimeout(30, TimeUnit.SECONDS).join();
            LockSupport.parkNanos(10_000);
            call.finish(-1);
        });

        assertThat(pool.inUse()).isZero();
        assertThat(pool.waiting()).isZero();
        assertThat(pool.figures().arrivals()).isEqualTo(ended.get());
        change(settings -> settings.slots(slots -> slots.unlimited().enforce(true)));
        change(settings -> limit(settings, UNARY, ""));
        change(settings -> limit(settings, SERVICE, 2));
        assertThat(List.of(arrive(), arrive(), arrive()))
                .map(call -> call.granted.isDone())
                .containsExactly(true, true, false);
    }

    @Test
    void everyCallOfARealServerIsAnsweredWhileSettingsChange() throws Exception {
        List<MethodDescriptor<byte[], byte[]>> methods = List.of(Rpc.UNARY, Rpc.DOWNLOAD, Rpc.UPLOAD, Rpc.CHAT);
        methods.forEach(method -> rpc.serve(method, Rpc.answering(() -> LockSupport.parkNanos(200_000))));
        rpc.settings.slots(slots -> slots.maxWait(Duration.ofHours(1))).batching(batching -> batching.enabled(true));
        rpc.start();
        AtomicInteger started = new AtomicInteger();

        raceWithChanges(new AtomicInteger(), () -> {
            Exchange call = rpc.call(methods.get(started.getAndIncrement() % methods.size()));
            assertThat(call.code()).isEqualTo(Status.Code.OK);
            assertThat(call.numbers()).containsExactly(0);
        });

        eventually(() -> rpc.pool().inUse() == 0);
        assertThat(rpc.pool().waiting()).isZero();
        assertThat(rpc.pool().arrivals()).isEqualTo(started.get());
    }

    private void raceWithChanges(AtomicInteger ended, Runnable traffic) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<CompletableFuture<Void>> callers = IntStream.range(0, 4)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> {
                                while (!done.get()) {
                                    traffic.run();
                                    ended.incrementAndGet();
                                }
                            },
                            threads))
                    .toList();
            Random random = new Random(1);
            for (int i = 0; (i < 1000 || ended.get() < 200) && callers.stream().noneMatch(Future::isDone); i++) {
                change(settings -> changeAtRandom(settings, random));
                LockSupport.parkNanos(10_000);
            }
            done.set(true);
            for (Future<Void> caller : callers) {
                caller.get(60, TimeUnit.SECONDS);
            }
        } finally {
            done.set(true);
            threads.shutdownNow();
        }
    }

    private static void changeAtRandom(Settings.Builder settings, Random random) {
        int limit = 1 + random.nextInt(3);
        switch (random.nextInt(9)) {
            case 0, 1 -> settings.slots(slots -> slots.limit(limit));
            case 2 -> settings.slots(SlotOptions::unlimited);
            case 3 -> settings.slots(SlotOptions::adaptiveLimit);
            case 4 -> settings.slots(slots -> slots.enforce(limit > 1));
            case 5 -> limit(settings, UNARY, limit);
            case 6 -> limit(settings, UNARY, "");
            case 7 -> limit(settings, SERVICE, limit);
            default -> settings.batching(batching -> batching.enabled(limit > 1).maxBytes(256L * limit));
        }
    }

    private Probe arrive() {
        Probe probe = new Probe(plan().workload());
        switch (engine().pools().server().arrive(probe)) {
            case GRANTED -> probe.onGranted();
            case REFUSED -> probe.onRefused(probe.refusal());
            case QUEUED -> {}
        }
        return probe;
    }

    private static final class Probe extends Ticket {
        final CompletableFuture<Void> granted = new CompletableFuture<>();

        Probe(Workload workload) {
            super(workload, Priority.NORMAL, 0, NO_DEADLINE);
        }

        @Override
        protected void onGranted() {
            granted.complete(null);
        }

        @Override
        protected void onRefused(RefusalReason reason) {
            granted.completeExceptionally(new AssertionError(reason));
        }
    }
}
