package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TrialScheduleTest {
    private static final long SECOND = 1_000_000_000;

    private final TrialSchedule schedule = new TrialSchedule(0);

    private long secondsUntilDue(boolean hurry) {
        return LongStream.range(0, 1000)
                .filter(seconds -> schedule.isDue(hurry, seconds * SECOND))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void trialsAreFurtherApartForSlowCallsAndCloserWithAReason() {
        assertThat(secondsUntilDue(false)).isZero();

        schedule.noteEnd(SECOND / 100, 0);
        assertThat(secondsUntilDue(false)).isEqualTo(5);

        schedule.noteEnd(SECOND, 0);
        assertThat(secondsUntilDue(false)).isEqualTo(50);
        assertThat(secondsUntilDue(true)).isEqualTo(10);
    }

    @Test
    void fruitlessTrialsComeEverMoreRarelyUpToABound() {
        List<Long> gaps = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            schedule.noteEnd(0, 0);
            schedule.backOff();
            gaps.add(secondsUntilDue(false));
        }
        assertThat(gaps).containsExactly(5L, 10L, 20L, 40L, 80L, 160L, 320L, 320L);

        schedule.reset();
        assertThat(secondsUntilDue(false)).isZero();
    }
}
