package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Calls;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reports the server's load on every response. A servlet container tells nobody when it commits one, so the header is set first. */
final class ServletLoadFilter implements Filter {
    private final Calls calls;

    ServletLoadFilter(Calls calls) {
        this.calls = calls;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        chain.doFilter(request, response instanceof HttpServletResponse http ? new Reporting(http) : response);
    }

    /** Keeps one report on the response: the app's own if it gives one, and otherwise this server's. */
    private final class Reporting extends HttpServletResponseWrapper {
        Reporting(HttpServletResponse response) {
            super(response);
            report(response.getHeader(LoadHeader.NAME));
        }

        private void report(@Nullable String given) {
            String ours = LoadHeader.inPlaceOf(given, calls);
            super.setHeader(LoadHeader.NAME, ours != null ? ours : given);
        }

        @Override
        public void setHeader(String name, @Nullable String value) {
            if (value != null && LoadHeader.NAME.equalsIgnoreCase(name)) {
                report(value);
            } else {
                super.setHeader(name, value);
            }
        }

        @Override
        public void addHeader(String name, @Nullable String value) {
            if (value != null && LoadHeader.NAME.equalsIgnoreCase(name)) {
                report(value);
            } else {
                super.addHeader(name, value);
            }
        }

        @Override
        public void reset() {
            super.reset();
            report(null);
        }
    }
}
