package io.github.rpcresources.slots.internal;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A cap on the slots that some methods may hold together. Their waiters never hold up those of other methods. */
public final class MethodLimit {
    private static final int LIFTED = -1;

    final LastSlot lastSlot = new LastSlot();

    private final AtomicInteger inUse = new AtomicInteger();
    private final AtomicLong foundFull = new AtomicLong();
    private volatile int limit;
    private volatile @Nullable String key;

    MethodLimit(int limit) {
        this.limit = limit;
    }

    /** Changes the cap. Waiters learn of it from the pool's {@code reconfigure} or {@code serveWaiters}, which must follow. */
    public void resize(int slots) {
        limit = slots;
    }

    /** Says which property sets the cap. That changes with the label of its entry. */
    public void setKey(String property) {
        key = property;
    }

    @Nullable
    String key() {
        return key;
    }

    /** Like {@link #resize}, for a cap that is gone for good. It goes on counting the calls that began under it. */
    public void lift() {
        limit = LIFTED;
    }

    public boolean isLifted() {
        return limit == LIFTED;
    }

    public int limit() {
        int slots = limit;
        return slots == LIFTED ? PoolRegime.NO_LIMIT : slots;
    }

    public int inUse() {
        return inUse.get();
    }

    /** Returns the arrivals that found room in the pool but none here, while limits are enforced. */
    public long foundFull() {
        return foundFull.get();
    }

    void countFoundFull() {
        foundFull.incrementAndGet();
    }

    boolean hasRoom() {
        return inUse.get() < limit();
    }

    boolean tryTake() {
        for (int seen = inUse.get(); seen < limit(); seen = inUse.get()) {
            if (inUse.compareAndSet(seen, seen + 1)) {
                return true;
            }
        }
        return false;
    }

    void take() {
        inUse.incrementAndGet();
    }

    void giveBack() {
        inUse.decrementAndGet();
    }
}
