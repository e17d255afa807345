package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.slots.SlotPool;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Locale;

/** Writes an adaptive limit's decisions, each with its inputs, at DEBUG. */
final class DecisionLog {
    private static final Logger LOGGER = System.getLogger(SlotPool.class.getName());

    private final String poolName;

    DecisionLog(String poolName) {
        this.poolName = poolName;
    }

    void write(Enum<?> state, int from, int to, Reason reason, WindowSummary summary, double cpuShare) {
        try {
            if (LOGGER.isLoggable(Level.DEBUG)) {
                LOGGER.log(
                        Level.DEBUG,
                        String.format(
                                Locale.ROOT,
                                "Pool '%s' is %s, limit %d -> %d. %s Seen: %s, process CPU %.2f",
                                poolName,
                                state,
                                from,
                                to,
                                reason.words(),
                                summary,
                                cpuShare));
            }
        } catch (RuntimeException brokenLogging) {
            // The thread is some call's, which must not fail for this.
        }
    }
}
