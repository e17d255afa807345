package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells when a servlet request that outlives its first dispatch has ended. */
final class AsyncEnding implements AsyncListener {
    private final Consumer<@Nullable Throwable> onEnd;

    private AsyncEnding(Consumer<@Nullable Throwable> onEnd) {
        this.onEnd = onEnd;
    }

    /**
     * Returns whether the request goes on after the dispatch that is returning. If so, {@code onEnd} runs when it ends, with the error if there was one, and
     * perhaps more than once. A container holds a completion back until the dispatch has returned, so none is missed.
     */
    static boolean goesOn(ServletRequest request, Consumer<@Nullable Throwable> onEnd) {
        if (!request.isAsyncStarted()) {
            return false;
        }
        if (request.getDispatcherType() == DispatcherType.REQUEST) {
            try {
                request.getAsyncContext().addListener(new AsyncEnding(onEnd));
            } catch (IllegalStateException completedMeanwhile) {
                // On Undertow a request stops being async the moment that another thread completes it.
                return false;
            }
        }
        return true;
    }

    /** The container drops its listeners when a later dispatch goes async again. */
    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        // The app may still answer. Either way the request completes.
    }

    @Override
    public void onError(AsyncEvent event) {
        onEnd.accept(event.getThrowable());
    }

    @Override
    public void onComplete(AsyncEvent event) {
        onEnd.accept(null);
    }
}
