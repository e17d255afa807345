package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.http.server.ServletServerHttpRequest;

/** Names a servlet request's caller where admission, which otherwise does that, is off. */
final class ServletCallerFilter implements Filter {
    private final RequestResolvers resolvers;

    ServletCallerFilter(RequestResolvers resolvers) {
        this.resolvers = resolvers;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request instanceof HttpServletRequest http
                && http.getAttribute(HttpAccounting.REQUEST) instanceof Call call) {
            RequestResolvers.nameIfKnown(
                    call,
                    resolvers.hasRules()
                            ? resolvers.callerBy(new ServletServerHttpRequest(http), http.getUserPrincipal())
                            : resolvers.callerIn(name -> ServletAdmissionFilter.headerOf(http, name)));
        }
        chain.doFilter(request, response);
    }
}
