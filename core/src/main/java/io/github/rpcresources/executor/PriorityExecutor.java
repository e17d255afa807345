package io.github.rpcresources.executor;

/** A pool of workers that named task groups share. Not for implementing. */
public interface PriorityExecutor {
    /**
     * Returns a configured group. Case and dashes in the name do not matter.
     *
     * @throws IllegalArgumentException if there is no such group
     */
    TaskGroup group(String name);
}
