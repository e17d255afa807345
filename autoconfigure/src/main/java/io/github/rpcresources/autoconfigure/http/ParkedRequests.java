package io.github.rpcresources.autoconfigure.http;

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
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The requests that block a container's thread while they wait for a slot. There are only so many places, and as in the
 * pool's own queue, the newest of the least important gives way. Among equals a longer line does, so that one route's
 * limit, or with fair shares one caller, cannot take every place.
 */
final class ParkedRequests {
    private record Line(
            Priority priority,
            @Nullable MethodLimit limit,
            @Nullable CallerAccount caller) {
        static Line of(HttpCall call) {
            return new Line(call.priority(), call.limit(), call.place());
        }
    }

    @GuardedBy("this")
    private final Map<Line, Deque<HttpCall>> lines = new HashMap<>();

    @GuardedBy("this")
    private int parked;

    /** Blocks until the call has a slot, or returns why it gets none. The pool ends every wait by its max wait. */
    Optional<RefusalReason> await(HttpCall call, int places) {
        Line line = Line.of(call);
        try {
            HttpCall displaced = join(call, line, places);
            if (displaced != null) {
                displaced.refuseWaiting(displaced.equals(call) ? RefusalReason.QUEUE_FULL : RefusalReason.EVICTED);
            }
            return call.refusal().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of(RefusalReason.SHUTDOWN);
        } catch (ExecutionException e) {
            throw new IllegalStateException("A wait for a slot ends with a grant or a refusal", e);
        } finally {
            leave(call, line);
        }
    }

    /** Returns the call that is left with no place, which may be this one. */
    private synchronized @Nullable HttpCall join(HttpCall call, Line key, int places) {
        Deque<HttpCall> own = lines.computeIfAbsent(key, unused -> new ArrayDeque<>());
        own.addLast(call);
        if (++parked <= places) {
            return null;
        }
        Deque<HttpCall> yielding = own;
        for (Deque<HttpCall> line : lines.values()) {
            if (!line.isEmpty() && yieldsBefore(line, yielding)) {
                yielding = line;
            }
        }
        parked--;
        return yielding.removeLast();
    }

    private static boolean yieldsBefore(Deque<HttpCall> line, Deque<HttpCall> other) {
        int lessImportant = line.getLast().priority().compareTo(other.getLast().priority());
        return lessImportant > 0 || (lessImportant == 0 && line.size() > other.size());
    }

    private synchronized void leave(HttpCall call, Line key) {
        Deque<HttpCall> own = lines.get(key);
        if (own != null && own.remove(call)) {
            parked--;
        }
        if (own != null && own.isEmpty()) {
            lines.remove(key);
        }
    }
}
