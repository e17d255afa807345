package io.github.rpcresources.executor.internal;

import java.util.Iterator;
import java.util.stream.Stream;

/**
 * Tasks in a ring, linked through fields of their own, so that joining and leaving allocate nothing and take constant
 * time. Only {@link SchedulingPolicy} changes the links, as it moves a task from one state to another.
 */
final class TaskList implements Iterable<Task> {
    /** A place in a ring. One that is in no list is a ring of its own. */
    static class Link {
        Link previous = this;
        Link next = this;
    }

    /** Comes before the first task and after the last. */
    final Link ends = new Link();

    boolean isEmpty() {
        return ends.next == ends;
    }

    /** Returns the first task of a list that has one. */
    Task first() {
        return (Task) ends.next;
    }

    Stream<Task> stream() {
        return Stream.iterate(ends.next, link -> link != ends, link -> link.next)
                .map(Task.class::cast);
    }

    @Override
    public Iterator<Task> iterator() {
        return stream().iterator();
    }
}
