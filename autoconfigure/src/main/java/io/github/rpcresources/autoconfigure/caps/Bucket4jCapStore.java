package io.github.rpcresources.autoconfigure.caps;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.CapStore;
import io.github.rpcresources.spi.settings.Settings;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Keeps each balance in a bucket of the app's Bucket4j store, where a token is a microsecond.
 *
 * <p>A bucket has two limits, and whatever is spent comes off both. The first is the balance. The second is so large that it never
 * limits, and only counts what the fleet has spent. It is filled again each hour, so a store can tell when a bucket may expire.
 */
final class Bucket4jCapStore implements CapStore {
    private static final long BURST_MICROS = BURST.toNanos() / 1000;
    private static final long COUNTER_MICROS = 1_000_000_000_000L;

    private static final BucketConfiguration LIMITS = BucketConfiguration.builder()
            .addLimit(balance -> balance.capacity(BURST_MICROS).refillGreedy(BURST_MICROS, BURST))
            .addLimit(counter -> counter.capacity(COUNTER_MICROS).refillIntervally(COUNTER_MICROS, Duration.ofHours(1)))
            .build();

    private final Supplier<ProxyManager<String>> manager;
    private final String application;

    /** The manager is first asked for in the background, so one that is made lazily may fail or block. */
    Bucket4jCapStore(Supplier<ProxyManager<String>> manager, String application) {
        this.manager = manager;
        this.application = application;
    }

    @Override
    public Reading spend(String caller, RefusalReason cap, long micros) {
        long[] tokens = bucketOf(caller, cap)
                .asVerbose()
                .consumeIgnoringRateLimits(micros)
                .getDiagnostics()
                .getAvailableTokensPerEachBandwidth();
        return new Reading(tokens[0], COUNTER_MICROS - tokens[1]);
    }

    @Override
    public void refill(String caller, RefusalReason cap) {
        bucketOf(caller, cap).reset();
    }

    private Bucket bucketOf(String caller, RefusalReason cap) {
        String key = String.join(
                ":",
                Settings.PREFIX,
                URLEncoder.encode(application, UTF_8),
                URLEncoder.encode(caller, UTF_8),
                cap.key());
        return manager.get().builder().build(key, () -> LIMITS);
    }
}
