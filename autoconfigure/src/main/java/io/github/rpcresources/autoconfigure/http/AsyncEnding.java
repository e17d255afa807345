package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;

/** Tells when a servlet request that outlives its first dispatch has ended. */
final class AsyncEnding implements AsyncListener {
    private final Runnable onEnd;

    private AsyncEnding(Runnable onEnd) {
        this.onEnd = onEnd;
    }

    /**
     * Returns whether the request goes on after the dispatch that is returning. If so, {@code onEnd} runs when it ends,
     * perhaps more than once. A container holds a completion back until the dispatch has returned, so none is missed.
     */
    static boolean goesOn(ServletRequest request, Runnable onEnd) {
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
        onEnd.run();
    }

    @Override
    public void onComplete(AsyncEvent event) {
        onEnd.run();
    }
}
