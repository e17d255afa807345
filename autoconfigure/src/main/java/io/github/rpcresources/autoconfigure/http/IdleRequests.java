package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.util.function.SingletonSupplier;

/**
 * Looks at the requests that hold slots, for as long as there are any, and takes the slots of those that have been idle
 * for too long. Sampling spares each read and write a reading of the clock.
 */
final class IdleRequests {
    private static final long LOOK_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Spi spi;
    private final Set<HeldSlot> slots = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean scheduled = new AtomicBoolean();

    IdleRequests(Spi spi) {
        this.spi = spi;
    }

    void add(HeldSlot slot) {
        slots.add(slot);
        schedule();
    }

    void remove(HeldSlot slot) {
        slots.remove(slot);
    }

    private void schedule() {
        if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
            spi.threads().schedule(LOOK_EVERY_NANOS, this::look);
        }
    }

    private void look() {
        try {
            long nowNanos = System.nanoTime();
            long allowedNanos = spi.configuration()
                    .settings()
                    .general()
                    .get(StarterKeys.ABANDON_AFTER)
                    .toNanos();
            var followed = SingletonSupplier.of(spi.calls()::atWork);
            List<HeldSlot> due = new ArrayList<>();
            for (HeldSlot slot : slots) {
                if (slot.look(nowNanos, slot.isIdle(request -> followed.obtain().test(request)), allowedNanos)) {
                    due.add(slot);
                }
            }
            if (!due.isEmpty()) {
                due.forEach(slots::remove);
                // Handing a slot on may run the app's executor.
                spi.threads().execute(() -> due.forEach(HeldSlot::lapse));
            }
        } finally {
            scheduled.set(false);
            if (!slots.isEmpty()) {
                schedule();
            }
        }
    }
}
