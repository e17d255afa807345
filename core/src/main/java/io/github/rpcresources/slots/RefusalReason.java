package io.github.rpcresources.slots;

import java.util.Locale;

/** Why a pool gave no slot, or a caller's cap refused a call. Later releases may add constants. */
public enum RefusalReason {
    /** The queue had no room, in waiters or in bytes. */
    QUEUE_FULL("the queue is full"),
    /** The waiter's place in a full queue went to an arrival with a better claim. */
    EVICTED("its place in the full queue went to another caller"),
    /** No slot came free within the pool's max wait. */
    MAX_WAIT("no slot came free within the max wait"),
    /** Too little of the call's deadline was left for it to finish. */
    DEADLINE("too little of its deadline is left"),
    /** The pool is under sustained overload, and is shedding this priority. */
    OVERLOAD("the pool is overloaded and is shedding this priority"),
    /** {@link SlotPool#tryAcquire} would have had to wait. */
    NO_FREE_SLOT("no slot is free"),
    /** The pool is shutting down, and lets nobody wait. */
    SHUTDOWN("the pool is shutting down"),
    /** The caller has used more CPU than its {@code cpu-limit} allows. */
    CPU_LIMIT("its caller is over its CPU limit"),
    /** The caller has made more calls than its {@code calls-per-second} allows. */
    CALLS_PER_SECOND("its caller is over its calls per second");

    private final String key = name().toLowerCase(Locale.ROOT).replace('_', '-');
    private final String description;

    RefusalReason(String description) {
        this.description = description;
    }

    /** Returns the name used in JSON, meters and logs, such as {@code queue-full}. */
    public String key() {
        return key;
    }

    /** Returns the reason in words, such as "the queue is full". */
    public String description() {
        return description;
    }

    /** Returns whether a cap on the caller refused the call. Such a call never comes to a pool. */
    public boolean isForCap() {
        return this == CPU_LIMIT || this == CALLS_PER_SECOND;
    }
}
