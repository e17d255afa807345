package io.github.rpcresources.caps.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.CapRefusal;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeTimer;
import io.github.rpcresources.testing.Rpc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Caps in one process, on clocks that the test moves. Covers {@link CallerCaps} and {@link CapBalance}. */
class CapRegistryTest {
    private static final double NONE = Double.POSITIVE_INFINITY;
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    private final FakeClocks clocks = new FakeClocks();
    private final FakeTimer timer = new FakeTimer(clocks);
    private final CapRegistry registry = new CapRegistry(clocks, timer, task -> false);

    static CallerRule rule(String name, double cores, double callsPerSecond) {
        return new CallerRule(
                name, 1, cores == NONE ? CpuLimit.unlimited() : CpuLimit.cores(cores), callsPerSecond, name);
    }

    private CallerCaps cap(double cores, double callsPerSecond) {
        registry.configure(List.of(rule("acme", cores, callsPerSecond)), true);
        return registry.of("acme");
    }

    private static long admitted(CallerCaps caps, int calls) {
        return IntStream.range(0, calls).filter(call -> caps.admit() == null).count();
    }

    @Test
    void aSecondsWorthMayComeAtOnceHoweverLongTheCallerWasIdle() {
        CallerCaps caps = cap(NONE, 50);
        timer.pass(Duration.ofHours(1));

        assertThat(admitted(caps, 100)).isEqualTo(50);
        assertThat(caps.refusedForCalls()).isEqualTo(50);
    }

    @Test
    void aRefusalSaysWhenTheDebtWillBePaid() {
        CallerCaps caps = cap(0.5, NONE);
        caps.chargeCpu(Duration.ofSeconds(100).toNanos());

        CapRefusal refusal = caps.admit();
        assertThat(refusal)
                .isEqualTo(new CapRefusal(
                        RefusalReason.CPU_LIMIT,
                        "callers.acme.cpu-limit",
                        Duration.ofSeconds(199).toNanos()));

        timer.pass(Duration.ofMillis(refusal.retryAfterMillis() - 2));
        assertThat(caps.admit()).isNotNull();
        timer.pass(Duration.ofMillis(2));
        assertThat(caps.admit()).isNull();
    }

    @Property(tries = 40, seed = "28")
    void aFloodGetsItsCapAndNoMoreWhateverItsCallsCost(
            @ForAll @IntRange(min = 1, max = 40) int tenthsOfCores,
            @ForAll @IntRange(min = 5, max = 2000) int mostMillis,
            @ForAll Random random) {
        var flooded = new CapRegistryTest();
        double cores = tenthsOfCores / 10.0;
        CallerCaps caps = flooded.cap(cores, NONE);
        long usedMillis = 0;
        for (int millis = 0; millis < 20_000; millis++) {
            flooded.timer.pass(MILLISECOND);
            while (caps.admit() == null) {
                int cost = 1 + random.nextInt(mostMillis);
                caps.chargeCpu(cost * 1_000_000L);
                usedMillis += cost;
            }
        }

        assertThat((double) usedMillis).isBetween(cores * 20_990, cores * 21_000 + mostMillis);
    }

    @Test
    void aCallThatTheCpuLimitRefusesIsNotCountedAgainstTheOtherCap() {
        CallerCaps caps = cap(1, 0.01);
        caps.chargeCpu(Duration.ofSeconds(2).toNanos());
        assertThat(admitted(caps, 10)).isZero();

        timer.pass(Duration.ofSeconds(2));
        assertThat(admitted(caps, 10)).isOne();
    }

    @Test
    void otherHoldsForAllCallersThatHaveNoEntryTogether() {
        registry.configure(List.of(rule("other", NONE, 5), rule("gold", NONE, NONE)), true);

        assertThat(registry.of("gold")).isNull();
        assertThat(registry.of("anybody")).isNotNull().isSameAs(registry.of("other"));
    }

    @Test
    void aDebtOutlastsOtherChangesAndALowerCapButNotAHigherOne() {
        cap(1, NONE).chargeCpu(Duration.ofSeconds(100).toNanos());

        assertThat(cap(1, 10).admit()).isNotNull();
        assertThat(cap(0.5, 10).admit()).isNotNull();
        assertThat(cap(0.6, 10).admit()).isNull();
    }

    @Test
    void aDryRunCountsWhatItWouldRefuseAndLeavesNoDebt() {
        registry.configure(List.of(rule("acme", 0.1, NONE)), false);
        CallerCaps caps = registry.of("acme");
        for (int call = 0; call < 1000; call++) {
            assertThat(caps.admit()).isNull();
            caps.chargeCpu(10_000_000);
            timer.pass(Duration.ofMillis(10));
        }

        assertThat(caps.letThrough()).isCloseTo(890, within(5L));
        assertThat(caps.refusedForCpu()).isZero();
        timer.pass(Duration.ofMillis(100));
        assertThat(cap(0.1, NONE).admit()).isNull();
    }

    @Test
    void messagesGoOnInTheOrderInWhichTheyBeganToWaitAndAtTheCap() {
        CallerCaps caps = cap(NONE, 10);
        admitted(caps, 10);
        List<Integer> passed = new ArrayList<>();
        IntStream.range(0, 20).forEach(stream -> caps.await(true, () -> false, () -> passed.add(stream)));

        timer.pass(Duration.ofMillis(1200));
        assertThat(passed).isEqualTo(Rpc.upTo(10));
        assertThat(caps.tryGoOn(true)).isFalse();
        assertThat(caps.tryGoOn(false)).isTrue();

        timer.pass(Duration.ofSeconds(1));
        assertThat(passed).isEqualTo(Rpc.upTo(20));
        assertThat(timer.pending()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"100, 200, 200", "1, 900, 1000"})
    void aBusyStreamAndNewCallsNeverStarveEachOther(int millisBetweenCalls, int leastCalls, int mostCalls) {
        CallerCaps caps = cap(NONE, 50);
        var messages = new AtomicInteger();
        new Runnable() {
            @Override
            public void run() {
                caps.await(true, () -> false, () -> {
                    messages.incrementAndGet();
                    run();
                });
            }
        }.run();

        long calls = 0;
        for (int millis = 0; millis < 20_000; millis += millisBetweenCalls) {
            timer.pass(Duration.ofMillis(millisBetweenCalls));
            calls += admitted(caps, 1);
        }

        assertThat(calls).isBetween((long) leastCalls, (long) mostCalls);
        assertThat(messages).hasValueGreaterThan(50);
        assertThat(calls + messages.get()).isBetween(1000L, 1052L);
    }

    @Test
    void manyBusyStreamsUseTheCpuLimitUpAndStillLeaveRoomForNewCalls() {
        CallerCaps caps = cap(0.3, NONE);
        var messages = new AtomicInteger();
        Runnable stream = new Runnable() {
            @Override
            public void run() {
                caps.await(
                        true,
                        () -> false,
                        () -> timer.after(10_000_000, () -> {
                            messages.incrementAndGet();
                            caps.chargeCpu(10_000_000);
                            run();
                        }));
            }
        };
        IntStream.range(0, 100).forEach(each -> stream.run());
        timer.pass(Duration.ofSeconds(5));
        messages.set(0);

        long calls = 0;
        for (int call = 0; call < 200; call++) {
            timer.pass(Duration.ofMillis(100));
            calls += admitted(caps, 1);
        }

        assertThat(calls).isGreaterThan(190);
        assertThat(messages).hasValueBetween(590, 610);
    }

    @Test
    void aWaitThatBeginsJustAfterItsCapWasLiftedEndsAtOnce() {
        CallerCaps caps = cap(NONE, 1);
        registry.configure(List.of(), true);
        var over = new AtomicInteger();

        caps.await(true, () -> false, over::incrementAndGet);

        assertThat(over).hasValue(1);
    }

    @Test
    void aWaitEndsWhenItsStreamClosesItsCapIsLiftedOrTheRegistryCloses() {
        List<String> over = new ArrayList<>();
        CallerCaps caps = cap(1, NONE);
        caps.chargeCpu(Duration.ofHours(1).toNanos());
        caps.await(true, () -> false, () -> over.add("lifted"));
        caps.await(true, () -> true, () -> over.add("closed"));
        timer.pass(Duration.ofMillis(250));
        registry.configure(List.of(), true);

        CallerCaps again = cap(1, NONE);
        again.chargeCpu(Duration.ofHours(1).toNanos());
        again.await(false, () -> false, () -> over.add("shut down"));
        registry.close();

        assertThat(over).containsExactly("closed", "lifted", "shut down");
        assertThat(cap(1, NONE)).isNull();
    }
}
