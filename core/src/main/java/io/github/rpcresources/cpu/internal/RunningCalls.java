package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuSnapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The calls that have used enough CPU to be worth listing: open ones, and abandoned ones whose work goes on. Cheap calls
 * never come here.
 */
public final class RunningCalls {
    private static final int MAX_TRACKED = 10_000;
    private static final int MAX_SHOWN = 10;

    private final Map<String, Listing> listings = new ConcurrentHashMap<>();

    /** Starts anywhere, so that an id from another instance, or from before a restart, fits no call here. */
    private final AtomicLong lastId = new AtomicLong(ThreadLocalRandom.current().nextLong(1L << 44, 1L << 47));

    RunningCalls() {}

    Listing newListing(CallAccount call) {
        return new Listing(Long.toHexString(lastId.incrementAndGet()), call);
    }

    /** Returns the name of the method or route that a listed call is of. */
    public Optional<String> ownerOf(String id) {
        return Optional.ofNullable(listings.get(id)).map(listing -> listing.call.owner());
    }

    public Cancellation cancel(String id) {
        Listing listing = listings.get(id);
        return listing == null ? Cancellation.NO_SUCH_CALL : listing.call.cancel();
    }

    /** Drops the calls that have ended, and have used no CPU since the last sweep. For the sampler only. */
    void sweep() {
        for (Listing listing : listings.values()) {
            long nanos = listing.call.postedNanos();
            if (listing.call.isFinished() && nanos == listing.sweptNanos) {
                listing.remove();
            }
            listing.sweptNanos = nanos;
        }
    }

    /** Takes the calls that threads are working for now, each with one of those threads. */
    List<CpuSnapshot.RunningCall> costliest(Map<CallAccount, Thread> workers, long nowNanos) {
        return listings.values().stream()
                .filter(row -> !row.call.isFinished() || (row.call.isWasting() && workers.containsKey(row.call)))
                .map(row -> row.call.snapshot(row.id, workers.get(row.call), nowNanos))
                .sorted(Comparator.comparingDouble(CpuSnapshot.RunningCall::cpuSeconds)
                        .reversed())
                .limit(MAX_SHOWN)
                .toList();
    }

    /** One call's place in the list, which it may leave and take again under the same id. */
    final class Listing {
        private final String id;
        private final CallAccount call;
        private long sweptNanos;

        private Listing(String id, CallAccount call) {
            this.id = id;
            this.call = call;
        }

        boolean isListed() {
            return listings.containsKey(id);
        }

        void add() {
            if (listings.size() < MAX_TRACKED) {
                listings.put(id, this);
            }
        }

        void remove() {
            listings.remove(id);
        }
    }
}
