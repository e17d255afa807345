package io.github.rpcresources.cpu.internal;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One thread's stack of open accounts. The time between two changes of the stack is a segment, and goes to the account
 * then on top, so each nanosecond is billed once.
 *
 * <p>Only the owning thread enters, exits and settles. None of that throws.
 */
public abstract class AccountStack {
    /** What {@link #enter} returns when it changed nothing. */
    public static final int UNCHANGED = -1;

    /** Bounds the stack of a thread that leaks scopes. Deeper work stays with the account on top. */
    private static final int MAX_DEPTH = 64;

    private static final @Nullable Account[] NONE = {};

    final Thread thread = Thread.currentThread();

    /** The open accounts below the top one, outermost first. A thread that nests nothing never touches it. */
    private @Nullable Account[] below = NONE;

    private int depth;
    private @Nullable Account current;

    /** Set by {@link #runFor}. It hides the calls that were on the stack by then, which reached this depth. */
    private @Nullable Origin namedOrigin;

    private int namedAtDepth;

    private final AccountStacks stacks;
    private @Nullable String group;

    AccountStack(AccountStacks stacks) {
        this.stacks = stacks;
    }

    /** Returns whether this is the calling thread's account stack. Any thread may ask. */
    public final boolean isCurrent() {
        return thread == Thread.currentThread();
    }

    public final Thread thread() {
        return thread;
    }

    /** Returns whether the thread is working for that call, under a scope or not. Any thread may ask, and may get a stale answer. */
    public final boolean worksFor(CallAccount call) {
        Account top = current;
        if (top == null) {
            return false;
        }
        for (Account outer : below) {
            if (outer != null && outer.callAccount() == call) {
                return true;
            }
        }
        return top.callAccount() == call;
    }

    /** Returns the operation, scope or task group that the thread is working for, if any. Any thread may ask. */
    public final @Nullable String owner() {
        Account top = current;
        String payer = top == null ? null : top.owner();
        return payer != null ? payer : group;
    }

    /** Starts billing to the account, or to nobody, and returns the mark to pass to {@link #exit}. */
    public final int enter(@Nullable Account account) {
        return push(account, false);
    }

    /**
     * Like {@link #enter}, for a call's callback. If the thread left the same account a moment ago, and has worked for
     * nobody since, that pause was the transport fetching this callback. It is then <em>bridged</em>: it joins the
     * segment that follows, which spares a reading of the allocation counter.
     */
    public final int enterCallback(@Nullable Account account) {
        return push(account, true);
    }

    private int push(@Nullable Account account, boolean mayBridge) {
        int mark = carry(account);
        if (mark != UNCHANGED) {
            switchTo(account, mayBridge);
        }
        return mark;
    }

    /** Like {@link #enter} with the ledger off: the thread has the account, to hand on, but reads no clock. */
    public final int carry(@Nullable Account account) {
        if (account == current || depth == MAX_DEPTH) {
            return UNCHANGED;
        }
        noteChange();
        if (depth > 0) {
            if (depth > below.length) {
                below = Arrays.copyOf(below, depth * 2);
            }
            below[depth - 1] = current;
        }
        current = account;
        if (account != null) {
            account.noteWorker(this);
        }
        return depth++;
    }

    /** Ends a {@link #carry}. */
    final void putDown(int mark) {
        if (mark != UNCHANGED && mark < depth) {
            popTo(mark);
        }
    }

    /** With the ledger off, lets other threads find what this one carries, if they could not otherwise. */
    void showCarried() {}

    /** Goes back to the account that was current before the matching {@link #enter}. */
    public final void exit(int mark) {
        if (mark == UNCHANGED || mark >= depth) {
            return;
        }
        popTo(mark);
        switchTo(current, false);
    }

    /**
     * Like {@link #exit}, where the same account is about to be entered again: the two then make one segment, and read
     * no clock. If anything else comes next, the whole segment goes to the account below, as if there had been no
     * enter.
     */
    public final void exitBriefly(int mark) {
        if (mark != UNCHANGED && mark < depth) {
            popTo(mark);
            lingerBefore(current);
        }
    }

    private void popTo(int mark) {
        noteChange();
        current = mark == 0 ? null : below[mark - 1];
        for (int level = Math.max(mark, 1); level < depth; level++) {
            below[level - 1] = null;
        }
        depth = mark;
    }

    /** Names the task group whose task the thread is about to run, or none, for profiles. */
    public final void setGroup(@Nullable String name) {
        noteChange();
        group = name;
    }

    final boolean isInTask() {
        return group != null;
    }

    private void noteChange() {
        OwnerLog log = stacks.log;
        if (log != null) {
            log.endStretch(thread, current, group);
        }
    }

    /** Tells the log whom the thread is working for now. Any thread may call this. */
    final void noteOpenStretch(OwnerLog log) {
        log.noteOpenStretch(thread, current, group);
    }

    /** Shows the accounts that are open on the thread. Any thread may call this, and may get a stale answer. */
    public final void forEachOpenAccount(Consumer<Account> action) {
        Origin named = namedOrigin;
        if (named != null && named.call() instanceof Account call) {
            action.accept(call); // A scope that was handed on has hidden it.
        }
        Account top = current;
        if (top != null) {
            action.accept(top);
            for (Account outer : below) {
                if (outer != null) {
                    action.accept(outer);
                }
            }
        }
    }

    /** Notes CPU that this thread has billed to an account. */
    void notePaid(long cpuNanos) {}

    /** Ends a stretch of work for nobody, and returns its CPU, or no more than 0 if that is unknown. */
    long endUnownedStretch() {
        return 0;
    }

    /** Returns whether the account that got this mark is still on the stack, and was not closed by an outer exit. */
    final boolean isOpen(int mark, Account account) {
        return mark != UNCHANGED && mark < depth && account == (mark + 1 == depth ? current : below[mark]);
    }

    /** Returns whether the thread's work is going to nobody, so that an estimate of some of it bills nothing twice. */
    boolean isUnowned() {
        return current == null;
    }

    /** Bills the work so far, and goes on with the same account. */
    public final void settle() {
        switchTo(current, false);
    }

    /** Like {@link #settle}, if the running segment is a millisecond old. Otherwise it costs one reading of the wall clock. */
    public void settleIfDue() {}

    /** Returns the account that work handed to another thread should be billed to, if there is one. */
    public final @Nullable Account followed() {
        Account account = current;
        return account != null && account.followsWork() ? account : null;
    }

    /** Returns the call or task that this thread is working for, if any. A scope does not hide it. */
    public final @Nullable Origin origin() {
        for (int level = depth; level > namedAtDepth; level--) {
            if ((level == depth ? current : below[level - 1]) instanceof Origin call) {
                return call;
            }
        }
        return namedOrigin;
    }

    /** Runs work for this origin, or for none, and leaves its billing as it is. Throws whatever the work does. */
    public final void runFor(@Nullable Origin origin, Runnable work) {
        Origin outer = namedOrigin;
        int outerDepth = namedAtDepth;
        namedOrigin = origin;
        namedAtDepth = depth;
        try {
            work.run();
        } finally {
            namedOrigin = outer;
            namedAtDepth = outerDepth;
        }
    }

    /** Like {@link #runFor}, for work that starts and ends in different methods. Run the result at its end. */
    final Runnable beginFor(@Nullable Origin origin) {
        Origin outer = namedOrigin;
        int outerDepth = namedAtDepth;
        namedOrigin = origin;
        namedAtDepth = depth;
        return () -> {
            namedOrigin = outer;
            namedAtDepth = outerDepth;
        };
    }

    /**
     * Returns the CPU that this thread has used, to whichever accounts it went, as of the last segment's end. The
     * sampler ends segments that run long. Any thread may call this; only differences mean anything.
     */
    public abstract long cpuNanos();

    /** Like {@link #cpuNanos}, for allocation. */
    public abstract long allocatedBytes();

    /** Returns whether the last segment was measured. While it is false, the two totals above stand still. */
    public abstract boolean isMeasuring();

    /** Ends the running segment, and starts one for {@code next}. See {@link #enterCallback} for bridging. */
    abstract void switchTo(@Nullable Account next, boolean mayBridge);

    /**
     * Leaves the running segment open, in case its account comes straight back, and otherwise gives it to {@code next}.
     */
    void lingerBefore(@Nullable Account next) {
        switchTo(next, false);
    }
}
