package io.github.rpcresources.caps.internal;

import io.github.rpcresources.spi.CapStore;
import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Makes caps hold for a fleet, by exchanges with its store. They run in the background, and no call ever waits for one. */
final class CapSharing {
    private static final Logger LOGGER = System.getLogger(CapStore.class.getName());
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long WARN_EVERY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final CapStore store;
    private final Supplier<Set<CapBalance>> balances;
    private final LongSupplier nanoClock;
    private final Predicate<Runnable> background;
    private final Alarm alarm;
    private final Map<CapBalance, SharedBalance> shared = new ConcurrentHashMap<>();

    /** For the timer. */
    private long warnedAtNanos;

    CapSharing(
            CapStore store,
            Supplier<Set<CapBalance>> balances,
            LongSupplier nanoClock,
            AlarmTimer timer,
            Predicate<Runnable> background) {
        this.store = store;
        this.balances = balances;
        this.nanoClock = nanoClock;
        this.background = background;
        this.warnedAtNanos = nanoClock.getAsLong() - WARN_EVERY_NANOS;
        this.alarm = timer.newAlarm(this::round);
    }

    /** Begins the rounds, which go on for as long as there are caps. */
    void wake() {
        alarm.ringWithin(ROUND_NANOS);
    }

    private void round() {
        Set<CapBalance> inForce = balances.get();
        shared.keySet().retainAll(inForce);
        for (CapBalance balance : inForce) {
            shared.computeIfAbsent(balance, first -> new SharedBalance(first, nanoClock))
                    .beginIfDue(store, background);
        }
        long now = nanoClock.getAsLong();
        if (now - warnedAtNanos >= WARN_EVERY_NANOS) {
            trouble().ifPresent(cause -> {
                warnedAtNanos = now;
                LOGGER.log(
                        Level.WARNING,
                        "The store of callers' caps is failing or slow, so this instance keeps to its last share of each cap",
                        cause);
            });
        }
        if (!inForce.isEmpty()) {
            wake();
        }
    }

    /** Returns why some cap is not in step with the fleet's, if one is not. */
    Optional<Throwable> trouble() {
        return shared.values().stream()
                .map(SharedBalance::trouble)
                .filter(Objects::nonNull)
                .findFirst();
    }
}
