package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.spi.WorkContext;
import org.jspecify.annotations.Nullable;

/** A {@link WorkContext} is an account that pays and an origin that gives the priority. Either may be absent. */
public record DefaultWorkContext(
        Ledger ledger, @Nullable Account account, @Nullable Origin origin) implements WorkContext {
    public boolean isNobodys() {
        return account == null && origin == null;
    }

    /** Returns whether this is a call's context, and the call has ended. */
    public boolean hasEnded() {
        return account != null && account.hasEnded();
    }

    /** See {@link Account#isLongOver}. */
    public boolean isLongOver() {
        return account != null && account.isLongOver();
    }

    /** Returns whether this thread is in this context already, so that {@link #run} would change nothing. */
    public boolean isCurrent() {
        AccountStack accountStack = ledger.accountStack();
        return (account == null || account == accountStack.followed()) && origin == accountStack.origin();
    }

    /** Returns whether this thread works for nobody, so that {@link #runForNobody} would change nothing. */
    public boolean isNobodyCurrent() {
        AccountStack accountStack = ledger.accountStack();
        return accountStack.followed() == null && accountStack.origin() == null;
    }

    /** Runs work in this context, and throws whatever it does. With no account, the thread's own pays. */
    public void run(Runnable work) {
        AccountStack accountStack = ledger.accountStack();
        int mark = account == null ? AccountStack.UNCHANGED : ledger.enter(accountStack, account);
        try {
            accountStack.runFor(origin, work);
        } finally {
            ledger.leave(accountStack, mark);
        }
    }

    /** Like {@link #run}, for work that is followed unasked. Once the call is long over, the work just runs. */
    public void follow(Runnable work) {
        if (isLongOver()) {
            work.run();
        } else {
            run(work);
        }
    }

    /** Runs work on no account and with no priority, whatever this thread was doing. Throws whatever the work does. */
    public void runForNobody(Runnable work) {
        AccountStack accountStack = ledger.accountStack();
        int mark = accountStack.followed() == null ? AccountStack.UNCHANGED : ledger.enter(accountStack, null);
        try {
            accountStack.runFor(null, work);
        } finally {
            ledger.leave(accountStack, mark);
        }
    }

    /** Puts this thread on the account until the result is closed. For a context whose account is its origin, as a call's is. */
    public CpuScope open() {
        return account == null ? () -> {} : new OpenScope(ledger, account);
    }

    @Override
    public CpuScope begin() {
        CpuScope billed = open();
        Runnable end = ledger.accountStack().beginFor(origin);
        return () -> {
            end.run();
            billed.close();
        };
    }

    @Override
    public DefaultWorkContext forTask() {
        return origin == null ? this : new DefaultWorkContext(ledger, account, HandedOnOrigin.submittedBy(origin));
    }

    @Override
    public Runnable wrap(Runnable task) {
        return () -> run(task);
    }
}
