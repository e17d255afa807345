package io.github.rpcresources.policy;

/** How important a call, a waiter or a task is. Constants are declared from most to least important. */
public enum Priority {
    /** Must get through whatever else is going on. */
    CRITICAL,
    /** Goes ahead of ordinary work. */
    HIGH,
    /** Ordinary work, and the default. */
    NORMAL,
    /** May be delayed or shed to protect ordinary work. */
    LOW,
    /** Uses whatever is left. */
    BACKGROUND
}
