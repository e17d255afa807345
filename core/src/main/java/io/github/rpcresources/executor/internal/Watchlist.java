package io.github.rpcresources.executor.internal;

import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Stream;

/**
 * The groups that each choice looks at: those that have a task started or needed, and those that have changed since they
 * were last looked at. The others <em>rest</em>, so their number adds little to the cost of a choice. Guarded by the
 * executor's lock.
 */
final class Watchlist implements Iterable<GroupState> {
    private final List<GroupState> groups;
    private final BitSet watched;

    Watchlist(List<GroupState> groups) {
        this.groups = groups;
        this.watched = new BitSet(groups.size());
    }

    /** Allocates nothing. */
    void add(GroupState group) {
        watched.set(group.index);
    }

    void addAll() {
        watched.set(0, groups.size());
    }

    boolean contains(GroupState group) {
        return watched.get(group.index);
    }

    void remove(GroupState group) {
        watched.clear(group.index);
    }

    Stream<RunQueue> runQueues() {
        return watched.stream().mapToObj(groups::get).flatMap(group -> group.runQueues().stream());
    }

    /** The list may change meanwhile. */
    @Override
    public Iterator<GroupState> iterator() {
        return new Iterator<>() {
            private int coming = watched.nextSetBit(0);

            @Override
            public boolean hasNext() {
                return coming >= 0;
            }

            @Override
            public GroupState next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                GroupState group = groups.get(coming);
                coming = watched.nextSetBit(coming + 1);
                return group;
            }
        };
    }
}
