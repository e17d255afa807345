package io.github.rpcresources.slots;

/** One granted place in a {@link SlotPool}. Not for implementing. */
public interface Slot extends AutoCloseable {

    /** Returns the slot to its pool. Any thread may call this, and calls after the first do nothing. */
    @Override
    void close();
}
