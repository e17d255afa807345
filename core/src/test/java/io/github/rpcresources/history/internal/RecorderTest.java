package io.github.rpcresources.history.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.Series.Total.Kind;
import io.github.rpcresources.spi.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link Source}, {@link Column}, {@link Entry}, {@link Entries} and {@code Series}. */
class RecorderTest {
    private static final long SECOND = Entries.SECOND_NANOS;

    private long nanos = Long.MAX_VALUE - 30 * SECOND;
    private final Recorder recorder = new Recorder(() -> nanos, Duration.ZERO, Settings.DEFAULTS);
    private final Map<String, Long> counters = new HashMap<>();

    private Total track(Kind kind) {
        var total = new Total(kind.name(), kind);
        recorder.track(() -> counters, Map.of(total, Long::longValue));
        return total;
    }

    private void pass(int seconds) {
        for (int i = 0; i < seconds; i++) {
            nanos += SECOND;
            recorder.tick();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theLastMinuteHasExactlyWhatWasCountedInTheTimeThatItCovers(int seed) {
        record Count(long atNanos, String subject, long amount) {}
        Random random = new Random(seed);
        List<Total> totals = List.of(track(Kind.EACH_SECOND), track(Kind.RECENT), track(Kind.RANKED));
        List<Count> counts = new ArrayList<>();
        long start = nanos;
        for (int step = 0; step < 500; step++) {
            var count = new Count(nanos, "s" + random.nextInt(40), 1 + random.nextInt(1000));
            counts.add(count);
            counters.merge(count.subject, count.amount, Long::sum);
            nanos += 1 + random.nextLong(SECOND);
            if (random.nextInt(10) == 0) {
                recorder.reconfigure(Settings.DEFAULTS);
            }
            recorder.tick();

            Series minute = recorder.series().lastMinute();
            for (Total total : totals) {
                long covered = minute.nanos(total);
                assertThat(covered).isBetween(Math.min(nanos - start, 54 * SECOND), 60 * SECOND);
                assertThat(minute.bySubject(total))
                        .isEqualTo(counts.stream()
                                .filter(each -> nanos - each.atNanos <= covered)
                                .collect(Collectors.toMap(Count::subject, Count::amount, Long::sum)));
            }
        }
    }

    @Test
    void afterAMinuteOnlyWhatTheHistoryShowsIsKeptAndAfterFifteenNothing() {
        List<Total> totals = Stream.of(Kind.EACH_SECOND, Kind.RECENT, Kind.RANKED, Kind.LASTING)
                .map(this::track)
                .toList();
        IntStream.rangeClosed(1, 30).forEach(i -> counters.put("s" + i, (long) i));

        pass(70);
        assertThat(totals)
                .map(total -> recorder.series().bySubject(total).size())
                .containsExactly(0, 0, 20, 30);
        assertThat(recorder.series().bySubject(totals.get(2))).containsKeys("s11", "s30");

        pass(14 * 60);
        assertThat(totals).map(total -> recorder.series().sum(total)).containsOnly(0L);
        assertThat(recorder.points()).hasSize(180);
    }

    @Test
    void aCounterThatIsUnknownForAWhileOrStartsAgainMakesNoSpike() {
        counters.put("a", 1000L);
        Total total = track(Kind.EACH_SECOND);

        for (long value : new long[] {-1, 1005, 0, 2}) {
            counters.put("a", value);
            pass(1);
        }

        assertThat(recorder.series().get(total, "a")).isEqualTo(7);
    }

    @Test
    void aSourceThatThrowsCostsNeitherTheOthersNorAChangeOfSettings() {
        Total total = track(Kind.EACH_SECOND);
        recorder.track(() -> counters, Map.of(new Total("broken", Kind.EACH_SECOND), count -> {
            throw new IllegalStateException("broken");
        }));
        counters.put("a", 3L);

        pass(5);
        recorder.reconfigure(Settings.DEFAULTS);

        assertThat(recorder.series().get(total, "a")).isEqualTo(3);
        assertThat(recorder.points()).hasSize(1);
    }

    @Test
    void aCurrentFigureIsNeitherAddedUpNorKept() {
        Total total = track(Kind.CURRENT);
        counters.put("a", 9L);
        pass(10);
        counters.put("a", 4L);

        assertThat(recorder.series().get(total, "a")).isEqualTo(4);
    }

    @Test
    void whatASlowSamplerHasNotYetRecordedCountsAsTheLastMinute() {
        Total total = track(Kind.RECENT);
        counters.put("a", 3L);
        nanos += 100 * SECOND;

        assertThat(recorder.series().lastMinute().get(total, "a")).isEqualTo(3);
    }
}
