package io.github.rpcresources.call.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Every call that has begun and not finished, by operation. Any thread may add one, and takes no lock for that. The sampler and
 * readers share the monitor.
 *
 * <p>Only figures depend on this. Past {@link #MAX_CALLS}, a call is neither sampled nor listed, and its time counts when it ends.
 */
public final class OpenCalls {
    static final int MAX_CALLS = 250_000;

    private final NewCalls newCalls = new NewCalls();

    /** By the name that a call had when it was last placed. A list may still hold calls that are no longer open. */
    @GuardedBy("this")
    private final Map<String, List<ActiveCall>> byOperation = new HashMap<>();

    /** Those that were found to be neither open nor finished. In an outage they are most, and a round must not have to pass them. */
    @GuardedBy("this")
    private final List<ActiveCall> aside = new ArrayList<>();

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
            List<ActiveCall> group = call.watch().isOpen()
                    ? byOperation.computeIfAbsent(call.watch().name(), first -> new ArrayList<>())
                    : aside;
            group.add(call);
        }
    }

    /** Returns the calls that have not finished. */
    synchronized List<ActiveCall> all() {
        newCalls.drain(this::place);
        return Stream.concat(byOperation.values().stream().flatMap(List::stream), aside.stream())
                .filter(call -> !call.isFinished())
                .toList();
    }

    synchronized int count() {
        return count;
    }

    /** Returns the unfinished calls that are due, and places each of them that stays anew, under the name that it has by now. */
    synchronized List<ActiveCall> sweep(Predicate<ActiveCall> isDue) {
        newCalls.drain(this::place);
        List<ActiveCall> due = new ArrayList<>();
        Predicate<ActiveCall> takeIfDue = call -> isDue.test(call) && due.add(call);
        byOperation.values().forEach(group -> group.removeIf(takeIfDue));
        aside.removeIf(takeIfDue);
        count -= due.size();
        due.removeIf(ActiveCall::isFinished);
        due.stream().filter(call -> !call.watch().forgetIfUnstarted()).forEach(this::place);
        return due;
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

    /** Shuffles only as far as it looks, and takes out the calls that it finds to be no longer open. */
    private synchronized List<Pick> pickFrom(List<ActiveCall> group, int wanted, int oneIn) {
        int all = group.size();
        int looks = 0;
        List<ActiveCall> open = new ArrayList<>();
        for (; open.size() < Math.min(wanted, group.size()); looks++) {
            int next = open.size();
            Collections.swap(group, next, ThreadLocalRandom.current().nextInt(next, group.size()));
            ActiveCall call = group.get(next);
            if (call.watch().isOpen()) {
                open.add(call);
            } else {
                Collections.swap(group, next, group.size() - 1);
                group.remove(group.size() - 1);
                if (call.isFinished()) {
                    count--;
                } else {
                    aside.add(call);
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
