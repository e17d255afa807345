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
public final class SendAccounting {
    private static final int CHEAP_RUN = 64;
    private static final long CHEAP_NANOS = 10_000;
    private static final int MEAN_SKIP = 31;

    private final Account account;
    private int cheapInARow;
    private int toSkip;
    private int skipped;

    public SendAccounting(Account account) {
        this.account = account;
    }

    /**
     * Does one piece on the calling thread, whose account stack this is. The arguments come apart so that no lambda is
     * allocated.
     */
    public <T, U> void bill(AccountStack accountStack, BiConsumer<T, U> work, T first, U second) {
        if (toSkip > 0 && accountStack.isUnowned()) {
            toSkip--;
            skipped++;
            work.accept(first, second);
        } else {
            measure(accountStack, work, first, second);
        }
    }

    private <T, U> void measure(AccountStack accountStack, BiConsumer<T, U> work, T first, U second) {
        int mark = accountStack.enter(account);
        if (mark == AccountStack.UNCHANGED) {
            work.accept(first, second);
            return;
        }
        long entered = accountStack.cpuNanos();
        if (skipped > 0) {
            accountStack.settle(); // An empty segment shows what measuring costs, which the skipped pieces did not pay.
        }
        long started = accountStack.cpuNanos();
        long bytesBefore = accountStack.allocatedBytes();
        try {
            work.accept(first, second);
        } finally {
            accountStack.exit(mark);
        }
        long nanos = accountStack.cpuNanos() - started;
        if (skipped > 0) {
            // A piece that is far dearer than the rest says little about them.
            long estimate = skipped * Math.max(0, Math.min(nanos, 10 * CHEAP_NANOS) - (started - entered));
            account.chargeEstimate(estimate);
            CallAccount call = account.callAccount();
            if (call != null) {
                call.noteSample(estimate);
            }
            accountStack.notePaid(estimate);
            account.charge(0, skipped * (accountStack.allocatedBytes() - bytesBefore));
            skipped = 0;
        }
        cheapInARow = nanos < CHEAP_NANOS && accountStack.isMeasuring() ? Math.min(CHEAP_RUN, cheapInARow + 1) : 0;
        toSkip = cheapInARow == CHEAP_RUN ? ThreadLocalRandom.current().nextInt(2 * MEAN_SKIP + 1) : 0;
    }
}
