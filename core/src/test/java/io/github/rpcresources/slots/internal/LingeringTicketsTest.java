package io.github.rpcresources.slots.internal;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LingeringTicketsTest {
    private final TestPool test = TestPool.withLimit(2);
    private final LingeringTickets lingering = new LingeringTickets(test.clocks, test.timer);
    private final List<String> expired = new ArrayList<>();

    @CanIgnoreReturnValue
    private Ticket linger(String name) {
        Ticket ticket = test.arrive(Priority.NORMAL);
        lingering.add(ticket, ofMillis(100), () -> expired.add(name));
        return ticket;
    }

    @Test
    void eachExpiresAtItsOwnTime() {
        linger("first");
        test.passMillis(40);
        linger("second");

        test.passMillis(59);
        assertThat(expired).isEmpty();
        test.passMillis(1);
        assertThat(expired).containsExactly("first");
        test.passMillis(40);
        assertThat(expired).containsExactly("first", "second");
    }

    @Test
    void oneThatEndsInTimeNeverExpiresAndHoldsUpNoOther() {
        Ticket ended = linger("ended");
        test.passMillis(40);
        linger("left");

        lingering.remove(ended);
        test.passMillis(100);

        assertThat(expired).containsExactly("left");
    }

    @Test
    void withNoTimerLeftItExpiresAtOnce() {
        test.timer.shutdown();

        linger("late");

        assertThat(expired).containsExactly("late");
    }
}
