package io.github.rpcresources.benchmarks.overload;

/** What a client heard. */
enum Ending {
    ANSWERED,
    REFUSED,
    /** The call was reset, or nothing came. */
    UNANSWERED
}
