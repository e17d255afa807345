package io.github.rpcresources.spi;

import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a transport's adapter brings its calls. This is all that one needs for a call that runs on one thread:
 *
 * <pre>{@code
 * Operation operation = calls.method("shop.Cart/Get", "unary");
 * Call call = calls.begin(operation, null);
 * call.bind(operation);
 * int mark = call.enter();
 * try {
 *     Admission admission = call.admission(operation, null, true);
 *     admission.askToBlock();
 *     if (admission.await(100).isEmpty()) {
 *         handler.run();
 *         call.conclude(null);
 *     }
 * } finally {
 *     call.finish();
 *     call.exit(mark);
 * }
 * }</pre>
 */
public interface Calls {
    /**
     * Returns a method as the settings now treat it. Ask for each call, which takes one look-up and no lock.
     *
     * @param type {@code unary}, {@code client-streaming}, {@code server-streaming} or {@code bidi-streaming}
     */
    Operation method(String fullName, String type);

    /** Returns the HTTP routes. */
    Routes routes();

    /**
     * Begins a call that has just arrived, and whose operation may not be known yet.
     *
     * @param fallback where it counts if it is never {@linkplain Call#bind bound}
     * @param finder for a transport that is not told when the operation becomes known, and has to look
     */
    Call begin(Operation fallback, Call.@Nullable Finder finder);

    /**
     * Begins one run of a scheduled method or a listener, which is bound at once. A thread works for it through its {@link
     * Call#workContext}, and does not {@link Call#enter} it.
     */
    Call beginJob(String name);

    /** Returns the call or the job that this thread is working for, if any. */
    @Nullable
    Call current();

    /** Says how to learn the names of the HikariCP pools that threads are waiting for at that moment. */
    void watchHikariPools(Supplier<List<String>> exhausted);

    /** Says how many requests wait for a servlet container's platform threads. That must be cheap to read. The first to say so stands. */
    void watchContainer(IntSupplier waitingForThreads);

    /** Says that the app has a rule for naming callers, so that they are counted with no header set. */
    void nameCallers();

    /** Has callers' caps hold for all instances that use this store. The first store stands. */
    void shareCapsThrough(CapStore store);

    /** Returns the report for a reply to carry, or null unless reports are on. That takes no lock. */
    @Nullable
    LoadReport loadReport();

    /** Returns whom this thread is working for, to hand on with its work, or null if that is nobody. */
    @Nullable
    WorkContext currentContext();

    /** Returns a test of whether some thread is working for a call, as of now. Making it costs a look at every thread. */
    Predicate<Call> atWork();
}
