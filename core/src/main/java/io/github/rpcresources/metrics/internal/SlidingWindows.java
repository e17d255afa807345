package io.github.rpcresources.metrics.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.WeakReference;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Makes the histograms and rates that cover "the last minute", and moves their windows on.
 *
 * <p>A window moves in slices of ten seconds, so it spans between 50 and 60 seconds. Series are held weakly: one that
 * its owner drops is forgotten.
 */
public final class SlidingWindows {
    static final int SLICES = 6;
    private static final long SLICE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final LongSupplier nanoClock;
    private final WindowSnapshots<Long> markedAtNanos;
    private final Queue<WeakReference<StripedHistogram>> histograms = new ConcurrentLinkedQueue<>();
    private final Queue<WeakReference<Rate>> rates = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> sliceWatchers = new ConcurrentLinkedQueue<>();

    @GuardedBy("this")
    private long sliceStartNanos;

    public SlidingWindows(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.sliceStartNanos = nanoClock.getAsLong();
        this.markedAtNanos = new WindowSnapshots<>(nanoClock.getAsLong());
    }

    public StripedHistogram histogram() {
        StripedHistogram histogram = new StripedHistogram();
        histograms.add(new WeakReference<>(histogram));
        return histogram;
    }

    public Rate rate(LongSupplier total) {
        Rate rate = new Rate(total, nanoClock, markedAtNanos.all());
        rates.add(new WeakReference<>(rate));
        return rate;
    }

    /** Runs the watcher at the end of each slice, for an owner of series that are too many or too brief to list here. */
    public void onSlice(Runnable watcher) {
        sliceWatchers.add(watcher);
    }

    /** Moves every window on by the slices that have ended. Cheap when none has. */
    public synchronized void tick() {
        long ended = (nanoClock.getAsLong() - sliceStartNanos) / SLICE_NANOS;
        sliceStartNanos += ended * SLICE_NANOS;
        for (long i = 0; i < Math.min(ended, SLICES); i++) {
            markedAtNanos.add(nanoClock.getAsLong());
            markAll(histograms, StripedHistogram::mark);
            markAll(rates, Rate::mark);
            sliceWatchers.forEach(Runnable::run);
        }
    }

    private static <T> void markAll(Queue<WeakReference<T>> all, Consumer<T> mark) {
        for (Iterator<WeakReference<T>> each = all.iterator(); each.hasNext(); ) {
            T series = each.next().get();
            if (series == null) {
                each.remove();
            } else {
                mark.accept(series);
            }
        }
    }
}
