package io.github.rpcresources.executor.internal;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Tasks in a ring, linked through fields of their own, so that joining and leaving allocate nothing and take constant
 * time. Only {@link TaskStates} changes the links, as it moves a task from one state to another.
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
        return StreamSupport.stream(spliterator(), false);
    }

    @Override
    public Iterator<Task> iterator() {
        return new Iterator<>() {
            private Link coming = ends.next;

            @Override
            public boolean hasNext() {
                return coming != ends;
            }

            /** The task may be moved to another list before the next is asked for. */
            @Override
            public Task next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                Task task = (Task) coming;
                coming = task.next;
                return task;
            }
        };
    }
}
