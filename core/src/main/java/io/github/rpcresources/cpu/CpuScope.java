package io.github.rpcresources.cpu;

/** An open stretch of billed work. Use it in try-with-resources. Not for implementing. */
public interface CpuScope extends AutoCloseable {
    /** Ends the scope, and any left open inside it. Closing twice, or on another thread, does nothing. */
    @Override
    void close();
}
