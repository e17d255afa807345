package io.github.rpcresources.executor.internal;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The unfinished tasks that one task submitted, and those that they left behind as they ended. They are what a stand-in
 * for that task starts first, and what {@code Tasks.await} waits for. Guarded by the executor's lock.
 */
final class Submissions {
    private final Map<RunQueue, Set<Task>> tasks = new LinkedHashMap<>();

    private Submissions() {}

    static void adopt(Task parent, Task child) {
        if (parent.submissions == null) {
            parent.submissions = new Submissions();
        }
        parent.submissions
                .tasks
                .computeIfAbsent(child.runQueue, runQueue -> new LinkedHashSet<>())
                .add(child);
        child.parent = parent;
    }

    /** Takes out a task that is ending, and leaves its own submissions to its parent. If it throws, call it again. */
    static void handOver(Task task) {
        Task parent = task.parent;
        if (task.submissions != null) {
            for (Set<Task> children : task.submissions.byRunQueue()) {
                for (Task child : children) {
                    child.parent = null;
                    if (parent != null && child.state != Task.State.NEW) {
                        child.handOvers = task.handOvers + 1;
                        adopt(parent, child);
                    }
                }
            }
            task.submissions = null;
        }
        if (parent != null && parent.submissions != null) {
            Map<RunQueue, Set<Task>> tasks = parent.submissions.tasks;
            Set<Task> siblings = tasks.get(task.runQueue);
            if (siblings != null && siblings.remove(task) && siblings.isEmpty()) {
                tasks.remove(task.runQueue);
            }
            if (tasks.isEmpty()) {
                parent.submissions = null;
            }
        }
        task.parent = null;
    }

    /** Returns the tasks of each run queue, oldest first. */
    Collection<Set<Task>> byRunQueue() {
        return tasks.values();
    }
}
