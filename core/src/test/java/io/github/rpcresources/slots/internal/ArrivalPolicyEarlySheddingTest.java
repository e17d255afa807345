package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.LOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A busy event loop hands over many calls' headers before any of their requests, while the queue is empty. */
class ArrivalPolicyEarlySheddingTest {
    private static final int SLOT_AND_LINE = 1 + 8;

    private final TestPool test = TestPool.withLimit(1);

    private void overloadAndEmptyThePool() {
        List<TestTicket> calls = new ArrayList<>();
        while (test.pool.figures().rejected(RefusalReason.OVERLOAD) == 0) {
            calls.addAll(test.arrive(10, LOW));
            test.passMillis(5);
            calls.stream().filter(Ticket::isGranted).findFirst().orElseThrow().finish(-1);
        }
        calls.forEach(Ticket::abandon);
        assertThat(test.pool.inUse() + test.pool.waiting()).isZero();
    }

    private long letThroughOf(int calls, Priority priority) {
        return IntStream.range(0, calls)
                .filter(call -> !test.pool.shedEarly(test.workload, priority, null))
                .count();
    }

    @Test
    void burstWithNoOverloadIsLetThrough() {
        assertThat(letThroughOf(500, LOW)).isEqualTo(500);
    }

    @Test
    void overloadLetsThroughOnlyTheCallsThatItHasRoomFor() {
        overloadAndEmptyThePool();

        assertThat(letThroughOf(500, LOW)).isEqualTo(SLOT_AND_LINE);
        assertThat(letThroughOf(500, CRITICAL)).isEqualTo(500);
    }

    @Test
    void callThatHasBeenServedMakesRoomForAnother() {
        overloadAndEmptyThePool();
        assertThat(letThroughOf(500, LOW)).isEqualTo(SLOT_AND_LINE);

        test.arrive(LOW).finish(-1);

        assertThat(letThroughOf(500, LOW)).isOne();
    }

    @Test
    void requestsThatNeverComeKeepNobodyOutForLong() {
        overloadAndEmptyThePool();
        assertThat(letThroughOf(500, LOW)).isEqualTo(SLOT_AND_LINE);

        for (int i = 0; i < 30; i++) {
            test.passMillis(10);
            var unused = letThroughOf(10, LOW);
        }

        assertThat(letThroughOf(500, LOW)).isEqualTo(500);
    }
}
