package io.github.rpcresources.executor.internal;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The unfinished tasks that one task submitted, and those that they left behind as they ended. If that task is seen to
 * wait, these are what it may be waiting for. Guarded by the dispatcher's lock.
 */
final class Offspring {
    private final Map<RunQueue, Set<Task>> tasks = new LinkedHashMap<>();

    private Offspring() {}

    static void adopt(Task parent, Task child) {
        if (parent.offspring == null) {
            parent.offspring = new Offspring();
        }
        parent.offspring
                .tasks
                .computeIfAbsent(child.runQueue, runQueue -> new LinkedHashSet<>())
                .add(child);
        child.parent = parent;
    }

    /** Takes out a task that is ending, and leaves its own offspring to its parent. If it throws, call it again. */
    static void bequeath(Task task) {
        Task parent = task.parent;
        if (task.offspring != null) {
            for (Set<Task> children : task.offspring.byRunQueue()) {
                for (Task child : children) {
                    task.runQueue.leavesChildren |= child.state == Task.State.QUEUED;
                    child.parent = null;
                    if (parent != null && child.state != Task.State.NEW) {
                        adopt(parent, child);
                    }
                }
            }
            task.offspring = null;
        }
        if (parent != null && parent.offspring != null) {
            Map<RunQueue, Set<Task>> tasks = parent.offspring.tasks;
            Set<Task> siblings = tasks.get(task.runQueue);
            if (siblings != null && siblings.remove(task) && siblings.isEmpty()) {
                tasks.remove(task.runQueue);
            }
            if (tasks.isEmpty()) {
                parent.offspring = null;
            }
        }
        task.parent = null;
    }

    /** Returns the tasks of each run queue, oldest first. */
    Collection<Set<Task>> byRunQueue() {
        return tasks.values();
    }
}
