package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.compat.MvcAttributes;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;

/**
 * A servlet request from its admission to its end. It tells the slot when a thread works for it, and when it streams.
 *
 * <p>The slot goes back when the response is committed while no dispatch runs, or with a streaming media type. Any other
 * response that is committed during a dispatch is just larger than the container's buffer.
 *
 * <p>A commit on the app's thread may race with the end of a dispatch. Each writes its own flag before it reads the
 * other's, so one of them gives the slot back.
 */
final class AdmittedRequest implements CallableProcessingInterceptor {
    /** The request attribute that holds it. */
    static final String ATTRIBUTE = AdmittedRequest.class.getName();

    private final HeldSlot slot;
    private volatile boolean dispatching;
    private volatile boolean committed;
    private volatile boolean inCallable;

    AdmittedRequest(HeldSlot slot) {
        this.slot = slot;
    }

    HeldSlot slot() {
        return slot;
    }

    void onCommit(@Nullable String contentType) {
        committed = true;
        if (!dispatching || HttpAdmission.isStream(contentType)) {
            slot.releaseEarly();
        }
    }

    /** Runs the first dispatch, or an async one. */
    void dispatch(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean goesOn = false;
        slot.beginWork();
        try {
            dispatching = true;
            chain.doFilter(request, response);
            if (!isMock(request) && AsyncEnding.goesOn(request, error -> slot.finish())) {
                dispatching = false;
                if (committed || response.isCommitted()) {
                    slot.releaseEarly();
                } else if (!inCallable && returnedAStream(request, response)) {
                    slot.markAsStream();
                }
                goesOn = true;
            }
        } finally {
            slot.endWork();
            if (!goesOn) {
                slot.finish();
            }
        }
    }

    /** Nothing completes an async mock request unless its test asks for that, so it must not keep a slot. */
    private static boolean isMock(ServletRequest request) {
        return MvcAttributes.isFromMockMvc(request);
    }

    private static boolean returnedAStream(ServletRequest request, ServletResponse response) {
        return MvcAttributes.isStreaming(request) || HttpAdmission.isStream(response.getContentType());
    }

    /** A {@code Callable} is work from now on, also while it waits for a thread. */
    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
        inCallable = true;
        slot.beginWork();
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
        inCallable = false;
        slot.endWork();
    }
}
