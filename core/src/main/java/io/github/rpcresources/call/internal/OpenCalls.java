package io.github.rpcresources.call.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/**
 * Every call that has begun and not finished, by operation. Any thread may add one, and takes no lock for that. The sampler and
 * readers share the monitor.
 *
 * <p>Only figures depend on this. Past {@link #MAX_CALLS}, a call is neither sampled nor listed, and its time counts when it ends.
 */
public final class OpenCalls {
    static final int MAX_CALLS = 250_000;

    private final NewCalls newCalls = new NewCalls();

    /** By the name that a call had when it was last placed. A list may still hold calls that have finished. */
    @GuardedBy("this")
    private final Map<String, List<ActiveCall>> byOperation = new HashMap<>();

    @GuardedBy("this")
    private int count;

    private volatile boolean closed;

    /** A call that was picked at random, and for how many open calls it stands. */
    public record Pick(ActiveCall call, double weight) {}

    OpenCalls() {}

    void add(ActiveCall call) {
        if (!closed) { // Or no sweep would come to let go of it.
            newCalls.add(call);
        }
    }

    private synchronized void place(ActiveCall call) {
        if (count < MAX_CALLS) {
            count++;
            byOperation
                    .computeIfAbsent(call.shownName(), first -> new ArrayList<>())
                    .add(call);
        }
    }

    /** Returns the calls that have not finished. One that was added twice may be there twice. */
    synchronized List<ActiveCall> all() {
        newCalls.drain(this::place);
        return byOperation.values().stream()
                .flatMap(List::stream)
                .filter(call -> !call.isFinished())
                .toList();
    }

    /** Like {@link #all}, and places each call anew, under the name that it has by now. One that may never start is let go of. */
    synchronized List<ActiveCall> sweep() {
        List<ActiveCall> calls = all();
        byOperation.clear();
        count = 0;
        calls.stream().filter(call -> !call.closedBeforeItsStart()).forEach(this::place);
        return calls;
    }

    /**
     * Picks about this many calls that have not closed, as a list for each operation. Each operation has the same part in that,
     * so ten thousand idle streams do not hide another method's few calls.
     */
    public synchronized List<List<Pick>> pick(int most, int mostOfEach, Predicate<String> operations) {
        newCalls.drain(this::place);
        byOperation.values().removeIf(List::isEmpty);
        List<List<ActiveCall>> groups = byOperation.entrySet().stream()
                .filter(entry -> operations.test(entry.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        int oneIn = Math.max(1, groups.size() / most);
        List<List<Pick>> picks = new ArrayList<>();
        for (List<ActiveCall> group : groups) {
            if (ThreadLocalRandom.current().nextInt(oneIn) == 0) {
                picks.add(pickFrom(group, Math.max(1, Math.min(mostOfEach, most / groups.size())), oneIn));
            }
        }
        return picks;
    }

    /** Shuffles only as far as it looks, and drops the finished calls that it meets. */
    private synchronized List<Pick> pickFrom(List<ActiveCall> group, int wanted, int oneIn) {
        int all = group.size();
        int looks = 0;
        List<ActiveCall> open = new ArrayList<>();
        for (int kept = 0; kept < group.size() && open.size() < wanted; looks++) {
            Collections.swap(group, kept, ThreadLocalRandom.current().nextInt(kept, group.size()));
            ActiveCall call = group.get(kept);
            if (call.isFinished()) {
                Collections.swap(group, kept, group.size() - 1);
                group.remove(group.size() - 1);
                count--;
            } else {
                kept++;
                if (!call.time().isStopped()) {
                    open.add(call);
                }
            }
        }
        double weight = (double) oneIn * all / looks;
        return open.stream().map(call -> new Pick(call, weight)).toList();
    }

    void close() {
        closed = true;
    }
}
