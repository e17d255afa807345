package io.github.rpcresources.cpu.internal;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;

/**
 * Bills small pieces of work that one call keeps doing on threads that are working for nobody, such as sending a
 * stream's messages from the app's own thread. Reading the clocks round each piece would cost more than the piece does.
 *
 * <p>After a run of cheap pieces, one in 32 on average is measured, and stands for those skipped as an estimate. One
 * dear piece returns it to measuring them all. Pieces must not overlap.
 */
public final class SampledSendBilling {
    private static final int CHEAP_RUN = 64;
    private static final long CHEAP_NANOS = 10_000;
    private static final int MEAN_SKIP = 31;

    private final Account account;
    private int cheapInARow;
    private int toSkip;
    private int skipped;

    public SampledSendBilling(Account account) {
        this.account = account;
    }

    /**
     * Does one piece on the calling thread, whose biller this is. The arguments come apart so that no lambda is
     * allocated.
     */
    public <T, U> void bill(ThreadBiller biller, BiConsumer<T, U> work, T first, U second) {
        if (toSkip > 0 && biller.isUnowned()) {
            toSkip--;
            skipped++;
            work.accept(first, second);
        } else {
            measure(biller, work, first, second);
        }
    }

    private <T, U> void measure(ThreadBiller biller, BiConsumer<T, U> work, T first, U second) {
        int mark = biller.enter(account);
        if (mark == ThreadBiller.UNCHANGED) {
            work.accept(first, second);
            return;
        }
        long entered = biller.cpuNanos();
        if (skipped > 0) {
            biller.settle(); // An empty segment shows what measuring costs, which the skipped pieces did not pay.
        }
        long started = biller.cpuNanos();
        long bytesBefore = biller.allocatedBytes();
        try {
            work.accept(first, second);
        } finally {
            biller.exit(mark);
        }
        long nanos = biller.cpuNanos() - started;
        if (skipped > 0) {
            // A piece that is far dearer than the rest says little about them.
            long estimate = skipped * Math.max(0, Math.min(nanos, 10 * CHEAP_NANOS) - (started - entered));
            account.chargeEstimate(estimate);
            CallAccount call = account.callAccount();
            if (call != null) {
                call.noteSample(estimate);
            }
            biller.notePaid(estimate);
            account.charge(0, skipped * (biller.allocatedBytes() - bytesBefore));
            skipped = 0;
        }
        cheapInARow = nanos < CHEAP_NANOS && biller.isMeasuring() ? Math.min(CHEAP_RUN, cheapInARow + 1) : 0;
        toSkip = cheapInARow == CHEAP_RUN ? ThreadLocalRandom.current().nextInt(2 * MEAN_SKIP + 1) : 0;
    }
}
