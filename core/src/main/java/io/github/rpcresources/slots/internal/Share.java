package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one caller has lately been charged at one priority. Guarded by the {@link QueueController}. */
final class Share {
    static final Comparator<Share> LIGHTEST_FIRST = Comparator.comparingDouble(share -> share.level);

    /** These parts of the usage of those being served set a caller apart from them. */
    private static final double BEHIND = 0.95;

    private static final double OWED = 0.5;

    private static final double BEHIND_THE_HEAVIEST = 0.75;

    /** The usual run time is an average over about this many calls. */
    private static final int MEMORY = 4;

    private final ShareTable table;
    private final @Nullable CallerAccount caller;
    private final IndexedHeap.Node<Share> whileWaiting = new IndexedHeap.Node<>(this);

    /** Where the caller waits. Each line keeps its lanes in order of their levels. */
    private final List<FairLine.Lane<?>> lanes = new ArrayList<>(1);

    /** The table's floor plus the usage. It is below the floor only while the caller does not wait. */
    private double level;

    private int running;
    private long usualRunNanos;

    /** With no caller, this is the one share of all tickets that fair shares do not apply to. It is never charged. */
    Share(ShareTable table, @Nullable CallerAccount caller) {
        this.table = table;
        this.caller = caller;
    }

    boolean isCharged() {
        return caller != null;
    }

    /** Returns the cost, over the weight, that has not been forgotten. */
    double usage() {
        return Math.max(0, level - table.floor());
    }

    boolean isLighterThan(Share other) {
        return usage() < other.usage();
    }

    boolean isFarLighterThan(Share other) {
        return usage() < OWED * other.usage();
    }

    /**
     * Returns whether the caller has had far less than those who are getting the slots, and still would after one more
     * call. Overload spares it.
     */
    boolean isOwed() {
        return isCharged() && usage() + weighted(table.usualCostNanos()) < OWED * table.servedUsage();
    }

    /**
     * Returns whether the caller has had somewhat less than those who are getting the slots. If it gets most of them itself,
     * only the heaviest shows that.
     */
    boolean isBehind() {
        return isCharged()
                && usage() < Math.max(BEHIND * table.servedUsage(), BEHIND_THE_HEAVIEST * table.heaviestUsage());
    }

    /** A call has been granted a slot, and is expected to cost this much. */
    void begin(double costNanos, double creditNanos) {
        table.raiseFloor(this, creditNanos);
        running++;
        add(costNanos);
    }

    /** A call has ended, and its true cost replaces what was charged for it. */
    void end(double chargedNanos, double costNanos, double creditNanos) {
        running--;
        add(costNanos - chargedNanos);
        table.noteServed(usage() - weighted(costNanos), costNanos, creditNanos);
    }

    /** Returns how long the caller's calls have held their slots lately, or 0 if unknown. */
    long usualRunNanos() {
        return usualRunNanos;
    }

    void noteRun(long nanos) {
        usualRunNanos = usualRunNanos == 0 ? nanos : usualRunNanos + (nanos - usualRunNanos) / MEMORY;
    }

    double weight() {
        return caller == null ? 0 : caller.weight();
    }

    private double weighted(double costNanos) {
        return caller == null ? 0 : costNanos / caller.weight();
    }

    private void add(double costNanos) {
        level = table.floor() + Math.max(0, usage() + weighted(costNanos));
        table.waiting().reorder(whileWaiting);
        for (int i = 0; i < lanes.size(); i++) {
            lanes.get(i).reorder();
        }
    }

    /** Scales the usage, and counts it from a floor of 0. Done to all of a table's shares, that keeps their order. */
    void fade(double factor) {
        level = usage() * factor;
        if (isIdle()) {
            usualRunNanos = (long) ((double) usualRunNanos * factor);
        }
    }

    boolean isIdle() {
        return running == 0 && lanes.isEmpty();
    }

    void enter(FairLine.Lane<?> lane) {
        level = Math.max(level, table.floor());
        lanes.add(lane);
        if (isCharged()) {
            table.waiting().add(whileWaiting);
        }
    }

    void leave(FairLine.Lane<?> lane) {
        lanes.remove(lane);
        if (lanes.isEmpty()) {
            table.waiting().remove(whileWaiting);
        }
    }
}
