package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.compat.internal.VirtualThreads;
import io.github.rpcresources.cpu.CpuLedger;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.WarnOnce;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The account stacks of all threads, as other threads see them: who is working for whom, and what they have yet to bill.
 * A thread comes here once, for its stack. Any thread may use the rest, and may get a slightly stale answer.
 */
public final class AccountStacks {
    /** Where each stack notes its changes, while a profile is being taken. */
    volatile @Nullable OwnerLog log;

    private final Clocks clocks;
    private final WarnOnce unreadable = new WarnOnce(CpuLedger.class);
    private final VirtualThreadSampler virtualThreads;
    private final PlatformThreadSampler platformThreads;
    private final ThreadPools threadPools;

    /** By thread, since some pools erase their workers' thread-locals between tasks. */
    private final Map<Thread, PlatformAccountStack> platformStacks = new ConcurrentHashMap<>();

    AccountStacks(Clocks clocks, SlidingWindows windows) {
        this.clocks = clocks;
        this.virtualThreads = new VirtualThreadSampler(clocks);
        this.threadPools = new ThreadPools(clocks, windows, platformStacks, virtualThreads::billedOrOwedNanos);
        this.platformThreads = new PlatformThreadSampler(platformStacks.values(), threadPools::retire);
    }

    /** Returns the calling thread's stack. A platform thread's is kept here until the thread ends; a virtual thread's is not. */
    AccountStack open() {
        Thread current = Thread.currentThread();
        return VirtualThreads.isVirtual(current)
                ? new VirtualAccountStack(this, virtualThreads)
                : platformStacks.computeIfAbsent(current, thread -> new PlatformAccountStack(this, clocks, unreadable));
    }

    /** Returns the stack of each platform thread that has one, and of each virtual thread that is working for somebody. */
    public Stream<AccountStack> all() {
        return Stream.concat(platformStacks.values().stream(), virtualThreads.watched().stream());
    }

    ThreadPools threadPools() {
        return threadPools;
    }

    /** Does what threads cannot do for themselves: keeps long segments current, and estimates virtual threads. */
    void sample(long now) {
        virtualThreads.sample(now);
        platformThreads.sample(now);
    }

    void forgetEndedThreads() {
        for (Thread thread : platformStacks.keySet()) {
            if (!thread.isAlive()) {
                threadPools.retire(thread);
            }
        }
    }

    /** Returns how many platform threads have a stack. */
    int platformThreads() {
        return platformStacks.size();
    }

    /** Shows every account that some thread is working for, or is blocked for. */
    public void forEachOpenAccount(Consumer<Account> action) {
        all().forEach(accountStack -> accountStack.forEachOpenAccount(action));
    }

    /** Returns whether some thread has yet to post what it is using for a call that has ended. */
    public boolean hasLateWork() {
        return platformStacks.values().stream().anyMatch(PlatformAccountStack::worksForAnEndedCall);
    }

    /** Has every thread write to the log from now on. There can be only one at a time. */
    public void openLog(OwnerLog opened) {
        log = opened;
    }

    public void closeLog(OwnerLog opened) {
        all().forEach(accountStack -> accountStack.noteOpenStretch(opened));
        log = null;
    }
}
