package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.ServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/** Reads a servlet request's handler and its pattern from the attributes in which Spring MVC leaves them. */
final class ServletPatterns {
    private static final String PREFIX = "org.springframework.web.servlet.HandlerMapping.";
    private static final String PATTERN = PREFIX + "bestMatchingPattern";
    private static final String HANDLER = PREFIX + "bestMatchingHandler";
    private static final String PATH = PREFIX + "pathWithinHandlerMapping";

    /** For a handler that is mapped to {@code /*}, Spring gives the raw path, which looks just like one mapped to that path. */
    private static final String MAPPED_BY_URL = "/*";

    private ServletPatterns() {}

    static boolean mayComplete(String attribute) {
        return attribute.equals(PATTERN) || attribute.equals(HANDLER);
    }

    static @Nullable Object handlerOf(ServletRequest request) {
        return request.getAttribute(HANDLER);
    }

    /** Returns null until Spring has chosen a handler. */
    static @Nullable Object of(ServletRequest request) {
        Object pattern = request.getAttribute(PATTERN);
        Object handler = handlerOf(request);
        if (pattern == null || handler == null) {
            return null;
        }
        return handler instanceof HandlerMethod || !pattern.equals(request.getAttribute(PATH))
                ? pattern
                : MAPPED_BY_URL;
    }
}
