package io.github.rpcresources.time;

/** What calls are calls of. */
public enum OperationKind {
    /** A gRPC method. */
    METHOD,
    /** An HTTP route. */
    ROUTE,
    /** A scheduled method or a message listener. */
    JOB
}
