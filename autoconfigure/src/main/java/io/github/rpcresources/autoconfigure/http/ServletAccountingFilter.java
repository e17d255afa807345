package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestAttributeEvent;
import jakarta.servlet.ServletRequestAttributeListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.web.context.request.async.WebAsyncUtils;

/**
 * Bills each of a servlet request's dispatches to its route. As a listener, it hears when Spring has chosen the handler,
 * so a request that runs for long shows under its route meanwhile.
 */
final class ServletAccountingFilter implements Filter, ServletRequestAttributeListener {
    private final ServletKinds servlets = new ServletKinds();
    private final HttpAccounting accounting;

    ServletAccountingFilter(HttpAccounting accounting) {
        this.accounting = accounting;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (!(request instanceof HttpServletRequest http)) {
            chain.doFilter(request, response);
        } else if (request.getAttribute(HttpAccounting.REQUEST) instanceof Call started) {
            dispatch(started, http, response, chain);
        } else if (request.getDispatcherType() == DispatcherType.REQUEST && !isGrpc(http)) {
            dispatch(start(http), http, response, chain);
        } else {
            chain.doFilter(request, response);
        }
    }

    private Call start(HttpServletRequest request) {
        Call call = accounting.start();
        request.setAttribute(HttpAccounting.REQUEST, call);
        WebAsyncUtils.getAsyncManager(request)
                .registerCallableInterceptor(HttpAccounting.REQUEST, new CallableAccounting(call));
        return call;
    }

    private void dispatch(Call call, HttpServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean goesOn = false;
        int mark = call.enter();
        try {
            chain.doFilter(request, response);
            goesOn = request.isAsyncStarted() && goesOn(call, request, response);
        } catch (Throwable t) {
            call.conclude(HttpFailures.ofThrown(t, response.isCommitted()));
            throw t;
        } finally {
            try {
                // A mock request has no listeners.
                if (request.getDispatcherType() == DispatcherType.REQUEST) {
                    noteHandler(call, request);
                }
                if (!goesOn) {
                    finish(call, response);
                }
            } finally {
                call.exit(mark);
            }
        }
    }

    /** A container reports an error of an async request when it cannot read or write, and so has lost its client. */
    private static boolean goesOn(Call call, ServletRequest request, ServletResponse response) {
        var ended = new AtomicBoolean();
        return AsyncEnding.goesOn(request, error -> {
            if (!ended.getAndSet(true)) { // The container may have recycled the response by a second time.
                if (error != null) {
                    call.conclude(
                            error instanceof IOException ? HttpFailures.CANCELLED : HttpFailures.ofThrown(error, true));
                }
                finish(call, response);
            }
        });
    }

    private static void finish(Call call, ServletResponse response) {
        try {
            call.conclude(
                    response instanceof HttpServletResponse http ? HttpFailures.ofStatus(http.getStatus()) : null);
        } finally {
            call.finish();
        }
    }

    @Override
    public void attributeAdded(ServletRequestAttributeEvent event) {
        if (ServletPatterns.mayComplete(event.getName())
                && event.getServletRequest() instanceof HttpServletRequest request
                && request.getAttribute(HttpAccounting.REQUEST) instanceof Call call) {
            noteHandler(call, request);
        }
    }

    private void noteHandler(Call call, HttpServletRequest request) {
        accounting.noteHandler(
                call, request.getMethod(), ServletPatterns.of(request), ServletPatterns.handlerOf(request));
    }

    /** An RPC is billed, and takes its slot, further in. The content type alone would let any caller skip the queue. */
    private boolean isGrpc(HttpServletRequest request) {
        String type = request.getContentType();
        return type != null
                && type.startsWith("application/grpc")
                && request.getMethod().equals("POST")
                && servlets.of(request) == ServletKinds.Kind.GRPC;
    }
}
