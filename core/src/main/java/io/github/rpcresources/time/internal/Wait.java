package io.github.rpcresources.time.internal;

/** A wait that a call has been said to be in. */
@FunctionalInterface
public interface Wait {
    /** The wait of a thread that works for no call. */
    Wait NONE = () -> {};

    /** Any thread may call this, any number of times. */
    void end();
}
