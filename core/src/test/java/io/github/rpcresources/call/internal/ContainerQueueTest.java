package io.github.rpcresources.call.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.internal.ThreadWait;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerQueueTest {
    private int length;
    private long now = Long.MAX_VALUE - TimeUnit.MILLISECONDS.toNanos(50);
    private final ContainerQueue queue = new ContainerQueue(() -> length, null);

    private ThreadWait comeOutAfter(int millis) {
        now += TimeUnit.MILLISECONDS.toNanos(millis);
        return queue.cameOut(0, now);
    }

    @Test
    void requestsThatFindNoQueueHaveNotWaited() {
        for (int i = 0; i < 10; i++) {
            assertThat(comeOutAfter(500)).isSameAs(ThreadWait.NONE);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 30", "10, 5", "200, 2"})
    void aStandingQueueTakesItsLengthTimesTheGapBetweenRequests(int standing, int gapMillis) {
        length = standing;
        queue.tick(now);
        for (int i = 0; i < 2 * standing; i++) {
            comeOutAfter(gapMillis);
        }

        assertThat(comeOutAfter(gapMillis).nanos())
                .isEqualTo(TimeUnit.MILLISECONDS.toNanos((long) standing * gapMillis));
    }

    @Test
    void aQueueThatStandsStillIsOverdueUntilItHasGone() {
        length = 5;
        queue.tick(now);
        assertThat(queue.isOverdue()).isFalse();

        now += TimeUnit.SECONDS.toNanos(1);
        queue.tick(now);
        assertThat(queue.isOverdue()).isTrue();

        length = 0;
        queue.tick(now);
        assertThat(queue.isOverdue()).isFalse();
        assertThat(comeOutAfter(1)).isSameAs(ThreadWait.NONE);
    }
}
