package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.call.internal.ActiveRequest;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestAttributeEvent;
import jakarta.servlet.ServletRequestAttributeListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.web.context.request.async.WebAsyncUtils;

/**
 * Bills each of a servlet request's dispatches to its route. As a listener, it hears when Spring has chosen the handler,
 * so a request that runs for long shows under its route meanwhile.
 */
final class ServletBillingFilter implements Filter, ServletRequestAttributeListener {
    private static final String SPRING_SERVLET = "dispatcherServlet";

    private final HttpBilling billing;

    ServletBillingFilter(HttpBilling billing) {
        this.billing = billing;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (!(request instanceof HttpServletRequest http)) {
            chain.doFilter(request, response);
        } else if (request.getAttribute(HttpBilling.REQUEST) instanceof ActiveRequest started) {
            dispatch(started, http, response, chain);
        } else if (request.getDispatcherType() == DispatcherType.REQUEST && !isGrpc(http)) {
            dispatch(start(http), http, response, chain);
        } else {
            chain.doFilter(request, response);
        }
    }

    private ActiveRequest start(HttpServletRequest request) {
        ActiveRequest call = billing.start();
        request.setAttribute(HttpBilling.REQUEST, call);
        WebAsyncUtils.getAsyncManager(request)
                .registerCallableInterceptor(HttpBilling.REQUEST, new CallableBilling(call));
        return call;
    }

    private void dispatch(ActiveRequest call, HttpServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean goesOn = false;
        int mark = call.enter();
        try {
            chain.doFilter(request, response);
            goesOn = request.isAsyncStarted();
            if (goesOn && request.getDispatcherType() == DispatcherType.REQUEST) {
                request.getAsyncContext().addListener(new Ending(call::finish));
            }
        } finally {
            try {
                // A mock request has no listeners.
                if (request.getDispatcherType() == DispatcherType.REQUEST) {
                    billing.noteHandler(call, request.getMethod(), ServletPatterns.of(request));
                }
                if (!goesOn) {
                    call.finish();
                }
            } finally {
                call.exit(mark);
            }
        }
    }

    @Override
    public void attributeAdded(ServletRequestAttributeEvent event) {
        if (ServletPatterns.mayComplete(event.getName())
                && event.getServletRequest() instanceof HttpServletRequest request
                && request.getAttribute(HttpBilling.REQUEST) instanceof ActiveRequest call) {
            billing.noteHandler(call, request.getMethod(), ServletPatterns.of(request));
        }
    }

    /** An RPC is billed, and takes its slot, further in. The content type alone would let any caller skip the queue. */
    private static boolean isGrpc(HttpServletRequest request) {
        String type = request.getContentType();
        return type != null
                && type.startsWith("application/grpc")
                && !SPRING_SERVLET.equals(request.getHttpServletMapping().getServletName());
    }

    private record Ending(Runnable finish) implements AsyncListener {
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
            finish.run();
        }

        @Override
        public void onComplete(AsyncEvent event) {
            finish.run();
        }
    }
}
