package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.SlotPool;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DecisionLogTest {
    private final Logger logger = Logger.getLogger(SlotPool.class.getName());
    private final List<String> lines = new ArrayList<>();

    @AfterEach
    void restoreTheLogger() {
        logger.setLevel(null);
        logger.setFilter(null);
    }

    private static void decide() {
        var summary = new WindowSummary(100_000_000, 50, 40, 40, 10, 0, 0, 0, 0);
        new DecisionLog("grpc").write(Trial.Verdict.FASTER, 40, 17, Reason.RESOURCE, summary, 0.25);
    }

    @Test
    void aDecisionIsLoggedWithItsInputsOnlyAtDebug() {
        logger.setFilter(entry -> lines.add(entry.getMessage()));
        decide();
        logger.setLevel(Level.FINE);
        decide();

        assertThat(lines)
                .singleElement()
                .asString()
                .contains(
                        "Pool 'grpc'",
                        "limit 40 -> 17",
                        Reason.RESOURCE.words(),
                        "50 calls in 100 ms",
                        "slowdown 4.00",
                        "process CPU 0.25");
    }

    @Test
    void brokenLoggingFailsNoCall() {
        logger.setLevel(Level.FINE);
        logger.setFilter(entry -> {
            lines.add(entry.getMessage());
            throw new IllegalStateException("planted");
        });

        decide();

        assertThat(lines).hasSize(1);
    }
}
