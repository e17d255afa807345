package io.github.rpcresources.cpu.internal;

/** What a call's account can do about its call. Any thread may call these methods, under any lock. */
public interface CallControl {
    /** Hears the least CPU that the call has used so far, each time that some is posted. */
    void noteCpu(long totalNanos);

    /** Cancels the call on an operator's word. */
    Cancellation cancel();
}
