package io.github.rpcresources.executor;

/** Work that is done a step at a time. Steps never overlap and each sees the last one's writes, but threads vary. */
@FunctionalInterface
public interface ResumableTask {
    /**
     * Does a little of the work, ideally a millisecond or less.
     *
     * @return true if the work is done, false to be called again
     * @throws Exception to end the task and fail its future
     */
    boolean step() throws Exception;
}
