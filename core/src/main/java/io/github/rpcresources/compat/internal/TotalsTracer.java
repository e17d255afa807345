package io.github.rpcresources.compat.internal;

/**
 * A stream tracer that only adds up. Of messages that are batched or read ahead, it hears once for the whole run, and gets
 * none of grpc-java's events. The bytes are those of the messages' bodies, none of which is compressed.
 */
public interface TotalsTracer {
    void sent(int messages, int bytes);

    void received(int messages, int bytes);
}
