package io.github.rpcresources.metrics.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The last few readings of a running total, one per slice of the window. */
public final class WindowSnapshots<T> {
    @GuardedBy("this")
    private final Deque<T> marks = new ArrayDeque<>(SlidingWindows.SLICES + 1);

    public WindowSnapshots(T first) {
        marks.add(first);
    }

    public synchronized void add(T mark) {
        marks.addLast(mark);
        if (marks.size() > SlidingWindows.SLICES) {
            marks.removeFirst();
        }
    }

    public synchronized T oldest() {
        return marks.getFirst();
    }

    synchronized List<T> all() {
        return List.copyOf(marks);
    }

    public synchronized T newest() {
        return marks.getLast();
    }
}
