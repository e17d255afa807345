package io.github.rpcresources.spi;

import io.github.rpcresources.async.internal.BilledSubscriber;
import io.github.rpcresources.async.internal.CoroutineWorkContext;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.internal.DefaultWorkContext;
import kotlin.coroutines.CoroutineContext;
import reactor.core.CoreSubscriber;

/**
 * Whom some work is for, in a form that can go with the work to any thread: the account that pays, and the call or task
 * whose priority it has. Not for implementing.
 */
public interface WorkContext {
    /** Has this thread work in this context until the result is closed. Close it once, on this thread. */
    CpuScope begin();

    /** Returns a task that does the given one in this context. */
    Runnable wrap(Runnable task);

    /** Returns the context for a task that is handed on now, and so finishes though its call times out or its client leaves. */
    WorkContext forTask();

    /** Load this only if the app has Reactor. */
    final class InReactor {
        private InReactor() {}

        /** Returns a subscriber that passes on each signal and each demand in the context. */
        public static <T> CoreSubscriber<T> subscriber(WorkContext context, CoreSubscriber<? super T> actual) {
            return new BilledSubscriber<>(actual, (DefaultWorkContext) context, false);
        }
    }

    /** Load this only if the app has Kotlin's coroutines. */
    final class InCoroutines {
        private InCoroutines() {}

        /** Returns an element that puts each thread in the context while it runs a coroutine. */
        public static CoroutineContext element(WorkContext context) {
            return new CoroutineWorkContext((DefaultWorkContext) context);
        }
    }
}
