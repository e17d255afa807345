package io.github.rpcresources.advice.internal;

/** Whether a resolver names the callers of one transport, gRPC or HTTP. */
public enum CallerNaming {
    /** No call of this transport takes a slot. */
    NO_CALLS,
    UNNAMED,
    NAMED
}
