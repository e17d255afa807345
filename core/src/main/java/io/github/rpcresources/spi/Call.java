package io.github.rpcresources.spi;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.time.TimeKind;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call, from its arrival to its end, as its transport's adapter sees it. Any thread may use it. */
public interface Call {
    /** Looks for the operation that a call has been given. Any thread that works for the call may ask. */
    @FunctionalInterface
    interface Finder {
        /**
         * Returns null if there is none yet.
         *
         * @param mayAddRow false while CPU is being billed, when no lock may be taken and no meter registered
         */
        @Nullable
        Operation find(boolean mayAddRow);
    }

    /**
     * What one call has used.
     *
     * @param cpuNanos negative if some of its work was not measured
     * @param allocatedBytes likewise
     * @param waitNanos its measured waits. None is zero
     */
    record Usage(long cpuNanos, long allocatedBytes, Map<TimeKind, Long> waitNanos) {}

    /** Says what the call is a call of, which then gets all that it has used so far. Only the first one counts. */
    void bind(Operation operation);

    /** Names the caller. Call it before the call asks for a slot. */
    void setCaller(@Nullable String name);

    /**
     * Brings the call to its caller's caps, once it has passed authentication and before it asks for a slot. Returns null if it may go on.
     *
     * @param likely gives the operation in which a refusal counts, if the call is never bound
     */
    @Nullable
    CapRefusal meetCaps(Supplier<Operation> likely);

    /** Returns the call's priority, which is {@code NORMAL} until it is given one. */
    Priority priority();

    /**
     * Gives the call a priority, or none.
     *
     * @param requested text from the caller, which wins if it names a priority
     */
    void setPriority(@Nullable Priority configured, @Nullable String requested);

    /** Takes the answer of the app's own rule. One that hands back {@link #priority} has not given the call one. */
    void setResolvedPriority(Priority resolved);

    /**
     * Brings the call to the server's slot pool. A call that is retried may come again.
     *
     * @param likely what the call is expected to be of. It counts there if it is never bound, as when it is refused,
     *     and has its priority unless it was given one
     * @param limit the name of one of the {@linkplain Routes#setLimits caps}, or null for only the operation's own
     * @param takesSlot false for a call that is let through at once
     */
    Admission admission(Operation likely, @Nullable String limit, boolean takesSlot);

    /** This thread starts to work for the call. Such stretches nest. Returns the mark to pass to {@link #exit}. */
    int enter();

    /** Ends what {@link #enter} began, on the same thread. */
    void exit(int mark);

    /** Returns what another thread needs in order to work for the call. */
    WorkContext workContext();

    /** Bills what this thread has used for the call so far. Call it before an answer leaves. */
    void settle();

    /** Returns what the call has used so far, with what this thread has yet to bill. */
    Usage usage();

    /** Gives the id of the call's trace, to show if the call is listed as running. */
    void setTraceId(String id);

    /** Returns the name of the gRPC status with which a budget or an operator has ended the call, or null if none has. */
    @Nullable
    String stopStatus();

    /**
     * Says how the call has ended, and stops its clock. Only the first time counts, and not after a refusal. It may come before
     * or after {@link #finish}, and a call that is never concluded has no duration.
     *
     * @param failure null if it ended well
     */
    void conclude(@Nullable Failure failure);

    /** The call is over, and gives back what it holds. Its figures are posted once every thread has exited. */
    void finish();
}
