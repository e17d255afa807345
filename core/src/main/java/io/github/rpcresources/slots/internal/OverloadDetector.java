package io.github.rpcresources.slots.internal;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Says when one {@link WaitLine} is overloaded, and so had better be short. Guarded by the {@link QueueController}.
 *
 * <p>A queue that serves its calls in time is never shed, however long it is. Overload begins only once the line has stood for
 * twice as long as its waiters may wait, loses some of them, and is still offered more than it serves. All those behind them would
 * be late too, so shedding them loses nothing. It ends after an interval in which few were refused.
 *
 * <p>Clients that send their next call as soon as one is refused look like a flood for as long as they are shed, though
 * their queue would be stable. So shedding pauses every few seconds, and goes on only if the line then keeps growing.
 */
final class OverloadDetector {
    /** Fewer arrivals than this say nothing about a trend, so an interval lasts until it has seen them. */
    private static final int MIN_ARRIVALS = 16;

    /** Refusals count if there is more than one for every this many served. */
    private static final int SERVED_PER_REFUSAL = 10;

    private static final int MIN_REFUSALS = 4;

    /** Shedding pauses after this many max waits. */
    private static final int MAX_WAITS_PER_PAUSE = 4;

    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A line that loses calls has stood for long enough after this, however long its waiters may wait. */
    private static final long MAX_STANDING_NANOS = TimeUnit.SECONDS.toNanos(2);

    private enum State {
        CALM,
        SHEDDING,

        /** The first interval of a pause, in which every client that was being refused joins the line. */
        FILLING,

        /** The second, which shows whether the line grows. */
        WATCHING
    }

    private State state = State.CALM;
    private long emptyAtNanos;
    private long usedAtNanos;
    private long shedSinceNanos;
    private long intervalNanos;

    private long startNanos;
    private long poolGrantsAtStart;
    private long offered;
    private long served;
    private long refused;
    private int expected;

    private boolean lastWasRefused;

    OverloadDetector(long now) {
        this.emptyAtNanos = now;
        this.usedAtNanos = now;
        this.startNanos = now;
    }

    boolean isOn() {
        return state == State.SHEDDING;
    }

    /** Returns whether the line has had no waiter for so long that there is nothing to remember. */
    boolean isIdle(long now) {
        return now - usedAtNanos > IDLE_NANOS;
    }

    /**
     * Returns the calls that were not shed as they began, and whose requests are still on their way. Each interval
     * counts afresh, so slow or stalled requests keep nobody out for long.
     */
    int expected() {
        return expected;
    }

    void countExpected() {
        expected++;
    }

    void countArrived() {
        expected = Math.max(0, expected - 1);
    }

    void countOffered() {
        offered++;
    }

    void countServed() {
        served++;
        lastWasRefused = false;
    }

    void countRefused() {
        refused++;
        lastWasRefused = true;
    }

    /**
     * Brings the verdict up to date.
     *
     * @param poolGrants the pool's grants to waiters so far. A queue that does not move at all is stuck, not overloaded
     * @param mayShed false while what holds the line back may refuse nothing
     */
    void review(@Nullable Waiter oldest, long poolGrants, PoolSettings settings, boolean mayShed, long now) {
        // A line that has only just emptied by losing its waiters is not at rest.
        boolean atRest = oldest == null && (!lastWasRefused || now - usedAtNanos >= intervalNanos);
        if (atRest) {
            emptyAtNanos = now;
        } else if (oldest != null && !isOn()) {
            intervalNanos = Math.max(settings.overloadIntervalNanos(), 2 * oldest.targetNanos());
        }
        if (oldest != null || isOn()) {
            usedAtNanos = now;
        }
        State next = switch (state) {
            // In a flood that comes in bursts, threads are free whenever the line is empty for a moment.
            case SHEDDING -> mayShed || oldest == null ? afterShedding(settings, now) : State.CALM;
            case FILLING -> now - startNanos >= intervalNanos ? State.WATCHING : null;
            case CALM, WATCHING -> {
                if (oldest != null && mayShed && poolGrants > poolGrantsAtStart && isOverloaded(oldest, now)) {
                    shedSinceNanos = now;
                    intervalNanos = Math.max(intervalNanos, (now - startNanos) / offered * MIN_ARRIVALS);
                    yield State.SHEDDING;
                }
                yield atRest || isIntervalOver(now) ? State.CALM : null;
            }
        };
        if (next != null) {
            begin(next, poolGrants, now);
        }
    }

    private boolean isOverloaded(Waiter oldest, long now) {
        if (state == State.WATCHING) {
            return isIntervalOver(now) && isMany(offered - served - MIN_REFUSALS);
        }
        // Every waiter costs more important calls something, such as a connection or a thread's turn, so those get
        // relief sooner.
        long standingNanos = oldest.ticket().mayHaveBetters()
                ? Math.min(oldest.allowedNanos(), intervalNanos)
                : oldest.allowedNanos();
        boolean stands = now - emptyAtNanos >= Math.min(2 * standingNanos, MAX_STANDING_NANOS);
        return stands && offered >= MIN_ARRIVALS && offered > served && isMany(refused);
    }

    /** Returns the state of the next interval, or null if this one goes on. With few arrivals, it lasts twice as long at most. */
    private @Nullable State afterShedding(PoolSettings settings, long now) {
        if (!isIntervalOver(now) && now - startNanos < 2 * intervalNanos) {
            return null;
        }
        if (!isMany(refused) || offered < MIN_REFUSALS || now - startNanos >= 4 * intervalNanos) {
            return State.CALM;
        }
        return now - shedSinceNanos >= MAX_WAITS_PER_PAUSE * settings.maxWaitNanos() ? State.FILLING : State.SHEDDING;
    }

    private boolean isIntervalOver(long now) {
        return now - startNanos >= intervalNanos && offered >= MIN_ARRIVALS;
    }

    private boolean isMany(long calls) {
        return calls >= MIN_REFUSALS && calls * SERVED_PER_REFUSAL > served;
    }

    private void begin(State next, long poolGrants, long now) {
        state = next;
        startNanos = now;
        poolGrantsAtStart = poolGrants;
        offered = 0;
        served = 0;
        refused = 0;
        expected = 0;
    }
}
