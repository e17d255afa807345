package io.github.rpcresources.call.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.MethodLimit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The calls that block one of their transport's threads while they wait for a slot. There are only so many places, and as in
 * the pool's own queue, the newest of the least important gives way. Among equals a longer line does, so that one route's
 * limit, or with fair shares one caller, cannot take every place.
 */
final class BlockedWaiters {
    /** What some waiters have in common. */
    record Line(
            Priority priority,
            @Nullable MethodLimit limit,
            @Nullable CallerAccount share) {}

    @GuardedBy("this")
    private final Map<Line, Deque<CallLife>> lines = new HashMap<>();

    @GuardedBy("this")
    private int blocked;

    /**
     * Blocks until the call has a slot, or returns why it gets none. The pool ends every wait by its max wait.
     *
     * <p>Whoever ends the wait frees the place, so a thread that wakes takes no lock. Virtual threads that meet at one get it in
     * turn, each after a wait for a carrier, which for a whole queue of refusals takes seconds.
     */
    Optional<RefusalReason> await(
            CallLife call, Line line, CompletableFuture<Optional<RefusalReason>> refusal, int places) {
        try {
            CallLife displaced = join(call, line, places);
            Future<Optional<RefusalReason>> left = refusal.whenComplete((outcome, never) -> leave(call, line));
            if (displaced != null) {
                displaced.refuseWaiting(displaced.equals(call) ? RefusalReason.QUEUE_FULL : RefusalReason.EVICTED);
            }
            return left.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of(RefusalReason.SHUTDOWN);
        } catch (ExecutionException e) {
            throw new IllegalStateException("A wait for a slot ends with a grant or a refusal", e);
        } finally {
            if (!refusal.isDone()) {
                leave(call, line);
            }
        }
    }

    /** Returns the call that is left with no place, which may be this one. */
    private synchronized @Nullable CallLife join(CallLife call, Line line, int places) {
        Deque<CallLife> yielding = lines.computeIfAbsent(line, unused -> new ArrayDeque<>());
        yielding.addLast(call);
        if (++blocked <= places) {
            return null;
        }
        Priority lowest = line.priority;
        for (Map.Entry<Line, Deque<CallLife>> other : lines.entrySet()) {
            Deque<CallLife> waiters = other.getValue();
            int lessImportant = other.getKey().priority.compareTo(lowest);
            if (!waiters.isEmpty() && (lessImportant > 0 || (lessImportant == 0 && waiters.size() > yielding.size()))) {
                yielding = waiters;
                lowest = other.getKey().priority;
            }
        }
        blocked--;
        return yielding.removeLast();
    }

    private synchronized void leave(CallLife call, Line line) {
        Deque<CallLife> own = lines.get(line);
        if (own != null && own.remove(call)) {
            blocked--;
        }
        if (own != null && own.isEmpty()) {
            lines.remove(line);
        }
    }
}
