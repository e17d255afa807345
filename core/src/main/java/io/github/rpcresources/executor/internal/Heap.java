package io.github.rpcresources.executor.internal;

/** The heap, as far as {@link HeapThrottle} needs it. */
interface Heap {
    /** Returns whether the last collection left more than this share of the maximum heap in use. */
    boolean isOverAfterCollection(double share);

    /** Asks for a full collection. */
    void collect();
}
