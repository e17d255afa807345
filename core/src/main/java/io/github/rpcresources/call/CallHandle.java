package io.github.rpcresources.call;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.time.TimeKind;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One RPC or HTTP request. Take it on a thread that works for the call, and use it on any: whatever it wraps is billed to
 * the call and has its priority, whichever thread submits or runs it. Not for implementing.
 *
 * <pre>{@code
 * CallHandle call = resources.currentCall().orElseThrow();
 * rows.thenApplyAsync(this::render, call.executor(pool));
 * }</pre>
 */
public interface CallHandle {
    /** Returns the full name of the method, as in {@code shop.v1.Cart/Get}, or of the route, as in {@code GET /carts/{id}}. */
    String method();

    /** Returns the call's priority. */
    Priority priority();

    /** Returns the caller's name, if a header or a resolver names callers. It is {@code other} for one that has none. */
    Optional<String> caller();

    /** Returns whether the call has been closed or cancelled, or its deadline has ended it. */
    boolean hasEnded();

    /**
     * Returns the CPU that the call has used so far, on all its threads. Another thread's current stretch of work may be missing. It
     * is empty if some of the work could not be measured, as on a virtual thread.
     */
    Optional<Duration> cpu();

    /** Like {@link #cpu}, for the heap that the call has allocated. */
    OptionalLong allocatedBytes();

    /**
     * Returns how long the call has waited so far, for the kinds that are measured for each call: {@code EXECUTOR}, {@code SLOT},
     * {@code OUTGOING}, {@code READER}, {@code CAP} and {@code GC}. A kind with none is left out. A pause may fall within another wait.
     */
    Map<TimeKind, Duration> waits();

    /** Returns an executor that runs its tasks on the given one, for this call. */
    Executor executor(Executor executor);

    /** Returns a task that runs for this call. */
    Runnable runnable(Runnable task);

    /** Returns a task that runs for this call. */
    <T extends @Nullable Object> Callable<T> callable(Callable<T> task);

    /** Returns a supplier that runs for this call. */
    <T extends @Nullable Object> Supplier<T> supplier(Supplier<T> supplier);

    /** Returns a function that runs for this call. */
    <T extends @Nullable Object, R extends @Nullable Object> Function<T, R> function(Function<T, R> function);

    /** Returns a consumer that runs for this call. */
    <T extends @Nullable Object> Consumer<T> consumer(Consumer<T> consumer);
}
