package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Wraps a request and its response for admission. It comes early, so that handlers still meet the app's own wrappers. */
final class ClientWatchFilter implements Filter {
    private final ServletKinds servlets = new ServletKinds();

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request instanceof HttpServletRequest httpRequest
                && response instanceof HttpServletResponse httpResponse
                && servlets.of(httpRequest) != ServletKinds.Kind.GRPC) {
            var watch = new ClientWatch();
            request.setAttribute(ClientWatch.ATTRIBUTE, watch);
            chain.doFilter(new WatchedRequest(httpRequest, watch), new WatchedResponse(httpResponse, watch));
        } else {
            chain.doFilter(request, response);
        }
    }
}
