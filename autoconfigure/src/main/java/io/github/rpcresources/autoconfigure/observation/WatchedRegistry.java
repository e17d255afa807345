package io.github.rpcresources.autoconfigure.observation;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.AtomicLong;

/** A meter registry, and how many counters have been removed from it. Make one for each: it adds a listener for good. */
final class WatchedRegistry {
    private final MeterRegistry meters;
    private final AtomicLong removals = new AtomicLong();

    WatchedRegistry(MeterRegistry meters) {
        this.meters = meters;
        meters.config().onMeterRemoved(meter -> {
            if (meter instanceof Counter) {
                removals.incrementAndGet();
            }
        });
    }

    MeterRegistry meters() {
        return meters;
    }

    long removals() {
        return removals.get();
    }
}
