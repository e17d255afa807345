package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.compat.internal.ThreadStack;
import io.github.rpcresources.compat.internal.VirtualThreads;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.AccountStacks;
import io.github.rpcresources.cpu.internal.JavaThreads;
import io.github.rpcresources.spi.Names;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds the thread that holds the lock that another waits for. Any thread may use it.
 *
 * <p>The JVM tells that for a platform thread. For a virtual one it does not, so the holder is <em>inferred</em>: of a few threads
 * that work for somebody and do not wait for such a lock, it is the one that has got least far past the waiter's own line, or
 * failing that, one that is in the waiter's class.
 */
public final class LockHolders {
    private static final int CANDIDATES_PER_OWNER = 8;
    private static final int MAX_CANDIDATES = 32;
    private static final int IN_SAME_CLASS = Integer.MAX_VALUE - 1;
    private static final int ELSEWHERE = Integer.MAX_VALUE;

    private final AccountStacks stacks;

    /**
     * A thread that holds a lock.
     *
     * @param owner the operation, scope or task group that it works for, or else its pool of threads
     * @param thread null for a virtual thread that works for nobody
     */
    public record Holder(
            String owner, String threadName, @Nullable Thread thread, boolean inferred) {}

    LockHolders(AccountStacks stacks) {
        this.stacks = stacks;
    }

    /** Returns null if no holder is found. */
    public @Nullable Holder of(Thread waiter, ThreadStack itsStack) {
        if (VirtualThreads.isVirtual(waiter)) {
            StackTraceElement waitsAt = itsStack.firstOutsideJdk();
            return waitsAt == null ? null : infer(waiter, waitsAt);
        }
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(waiter.getId(), 0);
        return info == null || info.getLockOwnerName() == null
                ? null
                : byId(info.getLockOwnerId(), info.getLockOwnerName());
    }

    @Nullable
    String nameOf(Thread waiter, ThreadStack itsStack) {
        Holder holder = of(waiter, itsStack);
        return holder == null ? null : holder.owner;
    }

    private Holder byId(long id, String name) {
        return stacks.all()
                .filter(stack -> stack.thread().getId() == id)
                .findFirst()
                .map(stack -> holder(stack, false))
                .orElseGet(() -> new Holder(
                        JavaThreads.poolOf(name),
                        Names.clean(name),
                        JavaThreads.all().stream()
                                .filter(thread -> thread.getId() == id)
                                .findFirst()
                                .orElse(null),
                        false));
    }

    private static Holder holder(AccountStack stack, boolean inferred) {
        String name = stack.thread().getName();
        return new Holder(
                requireNonNullElse(stack.owner(), JavaThreads.poolOf(name)),
                Names.clean(name),
                stack.thread(),
                inferred);
    }

    private @Nullable Holder infer(Thread waiter, StackTraceElement waitsAt) {
        Holder nearest = null;
        int least = ELSEWHERE;
        for (AccountStack candidate : candidatesFor(waiter)) {
            Holder holder = holder(candidate, true);
            int distance = ThreadStack.of(candidate.thread()).frames().stream()
                    .mapToInt(frame -> distance(waitsAt, frame))
                    .min()
                    .orElse(ELSEWHERE);
            if (distance < least) {
                least = distance;
                nearest = holder;
            }
        }
        return nearest;
    }

    private List<AccountStack> candidatesFor(Thread waiter) {
        Object blocker = LockSupport.getBlocker(waiter);
        Map<String, Integer> taken = new HashMap<>();
        List<AccountStack> candidates = new ArrayList<>();
        stacks.all().forEach(stack -> {
            Thread thread = stack.thread();
            String owner = stack.owner();
            boolean waitsToo = blocker == null
                    ? thread.getState() == Thread.State.BLOCKED
                    : LockSupport.getBlocker(thread) == blocker;
            if (owner != null && !waitsToo && taken.merge(owner, 1, Integer::sum) <= CANDIDATES_PER_OWNER) {
                candidates.add(stack);
            }
        });
        Collections.shuffle(candidates, ThreadLocalRandom.current());
        return candidates.subList(0, Math.min(candidates.size(), MAX_CANDIDATES));
    }

    private static int distance(StackTraceElement waitsAt, StackTraceElement frame) {
        if (!frame.getClassName().equals(waitsAt.getClassName())) {
            return ELSEWHERE;
        }
        int lines = frame.getLineNumber() - waitsAt.getLineNumber();
        return frame.getMethodName().equals(waitsAt.getMethodName()) && lines >= 0 ? lines : IN_SAME_CLASS;
    }
}
