package io.github.rpcresources.time.internal;

import static io.github.rpcresources.time.TimeKind.CORE;
import static io.github.rpcresources.time.TimeKind.CPU;
import static io.github.rpcresources.time.TimeKind.EXECUTOR;
import static io.github.rpcresources.time.TimeKind.GC;
import static io.github.rpcresources.time.TimeKind.IO;
import static io.github.rpcresources.time.TimeKind.LOCK;
import static io.github.rpcresources.time.TimeKind.OTHER;
import static io.github.rpcresources.time.TimeKind.OUTGOING;
import static io.github.rpcresources.time.TimeKind.SLEEP;
import static io.github.rpcresources.time.TimeKind.SLOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.time.TimeKind;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Also covers {@link TimeTotals}, {@link Measured} and {@link Cause}. Times are in nanoseconds. */
class TimeSplitTest {
    private static final Cause DOWNSTREAM = Cause.of(OUTGOING, "a.B/C");

    private static TimeSplit split(
            Measured measured, Map<Cause, Long> waits, Map<Cause, Long> sampled, long besideOutgoing) {
        return new TimeTotals(1, Map.of(), measured, waits, 100, sampled, besideOutgoing).split();
    }

    private static Map<TimeKind, Long> percent(TimeSplit split) {
        Map<TimeKind, Long> percent = new EnumMap<>(TimeKind.class);
        split.byKind().forEach((kind, share) -> percent.put(kind, Math.round(100 * share)));
        return percent;
    }

    @Test
    void samplesDivideOnlyWhatMeasurementsLeaveOver() {
        TimeSplit split = split(
                new Measured(1000, 0, 0, 100),
                Map.of(DOWNSTREAM, 500L),
                Map.of(Cause.of(LOCK), 30_000L, Cause.of(IO), 10_000L),
                0);

        assertThat(percent(split)).isEqualTo(Map.of(EXECUTOR, 10L, OUTGOING, 50L, LOCK, 30L, IO, 10L));
    }

    @Test
    void aRunningThreadLacksACoreForAsLongAsItsCpuDoesNotExplain() {
        TimeSplit split =
                split(new Measured(1000, 0, 200, 0), Map.of(), Map.of(Cause.of(CPU), 700L, Cause.of(SLEEP), 300L), 0);

        assertThat(percent(split)).isEqualTo(Map.of(CPU, 20L, CORE, 50L, SLEEP, 30L));
    }

    @Test
    void nativeCodeThatComputesIsNoWait() {
        TimeSplit split =
                split(new Measured(1000, 0, 500, 0), Map.of(), Map.of(Cause.of(IO), 500L, Cause.of(LOCK), 500L), 0);

        assertThat(percent(split)).isEqualTo(Map.of(CPU, 50L, LOCK, 50L));
    }

    @Test
    void anOpenOutgoingStreamIsNotBlamedForWhatTheCallDoesMeanwhile() {
        TimeSplit split =
                split(new Measured(1000, 0, 0, 0), Map.of(DOWNSTREAM, 1000L), Map.of(Cause.of(IO), 900L), 900);

        assertThat(percent(split)).isEqualTo(Map.of(OUTGOING, 10L, IO, 90L));
    }

    @Test
    void pausesAreTakenOutOfMeasuredWaitsToo() {
        TimeSplit split =
                split(new Measured(1000, 200, 0, 0), Map.of(DOWNSTREAM, 500L), Map.of(Cause.of(LOCK), 400L), 0);

        assertThat(percent(split)).isEqualTo(Map.of(GC, 20L, OUTGOING, 40L, LOCK, 40L));
    }

    @Test
    void aFewSamplesDecideNothing() {
        var totals = new TimeTotals(
                1, Map.of(), new Measured(1000, 0, 100, 0), Map.of(), 4, Map.of(Cause.of(LOCK), 160L), 0);

        assertThat(percent(totals.split())).isEqualTo(Map.of(CPU, 10L, OTHER, 90L));
    }

    @Test
    void aLockIsNamedOnceWithWhoeverHeldItLongest() {
        TimeSplit split = split(
                new Measured(1000, 0, 0, 0),
                Map.of(),
                Map.of(
                        new Cause(LOCK, "a.Stock", null), 500L,
                        new Cause(LOCK, "a.Stock", "Jobs.restock"), 400L,
                        new Cause(LOCK, "a.Stock", "a.B/C"), 100L),
                0);

        assertThat(split.named()).singleElement().satisfies(wait -> {
            assertThat(wait.holder()).isEqualTo("Jobs.restock");
            assertThat(wait.share()).isCloseTo(1, within(1e-9));
        });
    }

    @Test
    void whateverTheCountersSayTheSharesArePositiveAndAddUpToOne() {
        var random = new SplittableRandom(26);
        LongSupplier any = () -> random.nextInt(3) == 0 ? 0 : random.nextLong(1L << random.nextInt(1, 50));
        for (int i = 0; i < 5000; i++) {
            Map<Cause, Long> sampled = new HashMap<>();
            Stream.of(TimeKind.values()).forEach(kind -> sampled.put(Cause.of(kind, "name"), any.getAsLong()));
            var measured = new Measured(1 + any.getAsLong(), any.getAsLong(), any.getAsLong(), any.getAsLong());
            TimeSplit split = split(
                    measured,
                    Map.of(DOWNSTREAM, any.getAsLong(), Cause.of(SLOT, "db"), any.getAsLong()),
                    sampled,
                    any.getAsLong());

            assertThat(split.byKind().values()).allMatch(share -> share > 0);
            assertThat(split.byKind().values().stream()
                            .mapToDouble(Double::doubleValue)
                            .sum())
                    .isCloseTo(1, within(1e-6));
        }
        assertThat(TimeTotals.NONE.split().byKind()).isEmpty();
    }
}
