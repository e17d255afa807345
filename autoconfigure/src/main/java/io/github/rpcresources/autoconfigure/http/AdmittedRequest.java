package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A servlet request from its admission to its end, which decides when the slot goes back.
 *
 * <p>That is at the end, unless the response streams. A response streams if it is committed while no dispatch runs, or
 * with a streaming media type. Any other that is committed during a dispatch is just larger than the container's buffer.
 *
 * <p>A commit on the app's thread may race with the end of a dispatch. Each writes its own flag before it reads the
 * other's, so one of them gives the slot back.
 */
final class AdmittedRequest {
    private static final List<String> STREAMING_TYPES =
            List.of("text/event-stream", "application/x-ndjson", "application/jsonl", "multipart/x-mixed-replace");

    private final HttpCall call;
    private volatile boolean dispatching;
    private volatile boolean committed;

    AdmittedRequest(HttpCall call) {
        this.call = call;
    }

    /** Returns the response for the app to write to. */
    HttpServletResponse watch(HttpServletResponse response) {
        return call.keepsSlotWhileStreaming()
                ? response
                : new CommitWatchingResponse(response, () -> onCommit(response.getContentType()));
    }

    private void onCommit(@Nullable String type) {
        committed = true;
        if (!dispatching || (type != null && STREAMING_TYPES.stream().anyMatch(type::startsWith))) {
            call.release();
        }
    }

    /** Runs the first dispatch, or an async one. */
    void dispatch(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean goesOn = false;
        try {
            dispatching = true;
            chain.doFilter(request, response);
            if (AsyncEnding.goesOn(request, call::finish)) {
                dispatching = false;
                if (committed || (response.isCommitted() && !call.keepsSlotWhileStreaming())) {
                    call.release();
                }
                goesOn = true;
            }
        } finally {
            if (!goesOn) {
                call.finish();
            }
        }
    }
}
