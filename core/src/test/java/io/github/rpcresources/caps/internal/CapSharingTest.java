package io.github.rpcresources.caps.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.CapRefusal;
import io.github.rpcresources.spi.CapStore;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeTimer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Instances that share a store, on one clock that the test moves. Covers {@link SharedBalance}. */
class CapSharingTest {
    private static final double CAP = 200;
    private static final Duration STEP = Duration.ofMillis(5);

    private final FakeClocks clocks = new FakeClocks();
    private final FakeTimer timer = new FakeTimer(clocks);
    private final Store store = new Store();
    private final List<CapRegistry> instances = new ArrayList<>();
    private final Queue<Runnable> hung = new ArrayDeque<>();
    private final Random random = new Random(28);
    private Outage outage;
    private long refused;

    enum Outage {
        FAILS,
        HANGS,
        FORGETS
    }

    private final class Store implements CapStore {
        long balanceMicros = 1_000_000;
        long spentMicros;
        long atNanos = clocks.nanoTime();
        int exchanges;

        @Override
        public Reading spend(String caller, RefusalReason cap, long micros) {
            assertThat(micros).isPositive();
            exchanges++;
            if (outage == Outage.FORGETS) {
                refill(caller, cap);
            }
            if (outage != null) {
                throw new IllegalStateException("expected");
            }
            balanceMicros = Math.min(1_000_000, balanceMicros + (clocks.nanoTime() - atNanos) / 1000) - micros;
            atNanos = clocks.nanoTime();
            spentMicros += micros;
            return new Reading(balanceMicros, spentMicros);
        }

        @Override
        public void refill(String caller, RefusalReason cap) {
            if (outage == Outage.FAILS) {
                throw new IllegalStateException("expected");
            }
            balanceMicros = 1_000_000;
            spentMicros = 0;
        }
    }

    private void start(int count) {
        for (int i = 0; i < count; i++) {
            var registry = new CapRegistry(clocks, timer, task -> {
                if (outage == Outage.HANGS) {
                    hung.add(task);
                } else {
                    task.run();
                }
                return true;
            });
            registry.shareThrough(store);
            instances.add(registry);
            setCap(registry, CAP);
            timer.pass(Duration.ofMillis(random.nextInt(200)));
        }
    }

    private static void setCap(CapRegistry registry, double callsPerSecond) {
        registry.configure(List.of(CapRegistryTest.rule("acme", Double.POSITIVE_INFINITY, callsPerSecond)), true);
    }

    /** Offers each instance so many times the cap, and returns how many times the cap they admit together. */
    @CanIgnoreReturnValue
    private double offer(int seconds, double... loads) {
        long admitted = 0;
        for (int step = 0; step < seconds * 200; step++) {
            timer.pass(STEP);
            for (int i = 0; i < loads.length; i++) {
                for (double due = loads[i] - random.nextDouble(); due > 0; due--) {
                    if (instances.get(i).of("acme").admit() == null) {
                        admitted++;
                    } else {
                        refused++;
                    }
                }
            }
        }
        return (double) admitted / seconds / CAP;
    }

    private static double[] randomFlood(int instances, Random random) {
        double[] loads =
                random.doubles(instances).map(part -> Math.pow(part, 3)).toArray();
        double scale = (1.5 + 5 * random.nextDouble()) / DoubleStream.of(loads).sum();
        return DoubleStream.of(loads).map(load -> load * scale).toArray();
    }

    @Property(tries = 30, seed = "28")
    void theCapHoldsForTheFleetHoweverTrafficIsSpreadAndThroughAnyOutage(
            @ForAll @IntRange(min = 1, max = 12) int count, @ForAll Outage kind, @ForAll long seed) {
        var fleet = new CapSharingTest();
        double[] loads = randomFlood(count, new Random(seed));
        fleet.start(count);
        fleet.offer(15, loads);
        assertThat(fleet.offer(20, loads)).isBetween(0.95, 1.05);

        fleet.outage = kind;
        assertThat(fleet.offer(20, loads)).isBetween(0.8, 1.2);
        assertThat(fleet.instances).anyMatch(instance -> instance.storeTrouble().isPresent());

        fleet.outage = null;
        fleet.hung.forEach(Runnable::run);
        assertThat(fleet.offer(20, loads)).isBetween(0.9, 1.25);
        assertThat(fleet.instances).allMatch(instance -> instance.storeTrouble().isEmpty());
    }

    @Test
    void aCallerWithinItsCapIsNeverRefusedWhereverItTurns() {
        start(3);

        offer(20, 0.7, 0, 0.01);
        offer(20, 0, 0, 0.7);
        offer(20, 0.25, 0.25, 0.2);

        assertThat(refused).isZero();
    }

    @Test
    void norIsOneThatSendsItsCallsInBursts() {
        start(3);

        for (int second = 0; second < 60; second++) {
            CallerCaps caps = instances.get(random.nextInt(3)).of("acme");
            assertThat(IntStream.range(0, (int) (0.7 * CAP))).allMatch(call -> caps.admit() == null);
            timer.pass(Duration.ofMillis(1200));
        }
    }

    @Test
    void whileTheStoreIsDownTheTimeToRetryIsThatOfTheInstancesShare() {
        start(2);
        offer(20, 0.05, 0.45);
        outage = Outage.FAILS;
        offer(5, 3, 0);

        CallerCaps caps = instances.get(0).of("acme");
        CapRefusal refusal = Stream.generate(caps::admit)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        timer.pass(Duration.ofMillis(refusal.retryAfterMillis()));

        assertThat(caps.admit()).isNull();
    }

    @Test
    void sharesAreLearntWhileTheCallerIsWithinItsCap() {
        start(3);
        offer(20, 0.3, 0.1, 0.05);

        outage = Outage.FAILS;
        offer(3, 3, 3, 3);

        assertThat(offer(20, 3, 3, 3)).isBetween(0.9, 1.1);
    }

    @Test
    void aStoreThatHangsGetsOneExchangeAtATimeAndAnIdleCallerCostsNone() {
        start(1);
        offer(5, 0);
        assertThat(store.exchanges).isZero();

        outage = Outage.HANGS;
        offer(5, 2);
        assertThat(hung).hasSize(1);
    }

    @Test
    void raisingACapForgivesTheFleetsDebt() {
        start(1);
        store.balanceMicros = -3_600_000_000L;
        offer(1, 1);
        assertThat(offer(1, 1)).isZero();

        outage = Outage.FAILS;
        setCap(instances.get(0), 2 * CAP);
        offer(1, 0);
        outage = null;

        assertThat(offer(5, 1)).isCloseTo(1, within(0.01));
    }
}
