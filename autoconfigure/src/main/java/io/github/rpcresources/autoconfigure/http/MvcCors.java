package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.http.server.RequestPath;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/** Asks Spring MVC's handler mappings about CORS, which they would otherwise get to only after admission. */
final class MvcCors {
    private static final Log log = LogFactory.getLog(HttpAdmissionAutoConfiguration.class);

    private final Supplier<List<HandlerMapping>> mappings;

    MvcCors(ApplicationContext context) {
        this.mappings = SingletonSupplier.of(() ->
                BeanFactoryUtils.beansOfTypeIncludingAncestors(context, HandlerMapping.class, true, false)
                        .values()
                        .stream()
                        .sorted(AnnotationAwareOrderComparator.INSTANCE)
                        .toList());
    }

    /** Returns whether Spring answers a preflight itself, in place of the app's handler. */
    boolean answersPreflight(HttpServletRequest request) {
        HandlerExecutionChain chain = chainFor(request);
        return chain != null && chain.getHandler() instanceof CorsConfigurationSource;
    }

    /** Gives the response the headers that the handler's would have had. If its origin is not allowed, that commits a 403. */
    void addHeaders(HttpServletRequest request, HttpServletResponse response) {
        HandlerExecutionChain chain = chainFor(request);
        if (chain == null) {
            return;
        }
        for (HandlerInterceptor interceptor : chain.getInterceptorList()) {
            if (interceptor instanceof CorsConfigurationSource) {
                try {
                    interceptor.preHandle(request, response, chain.getHandler());
                } catch (Exception e) {
                    log.debug("A refusal goes without CORS headers", e);
                }
                return;
            }
        }
    }

    private @Nullable HandlerExecutionChain chainFor(HttpServletRequest request) {
        RequestPath cached = (RequestPath) request.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
        try {
            ServletRequestPathUtils.parseAndCache(request);
            for (HandlerMapping mapping : mappings.get()) {
                HandlerExecutionChain chain = mapping.getHandler(request);
                if (chain != null) {
                    return chain;
                }
            }
        } catch (Exception e) {
            log.debug("No handler takes a request from another origin", e);
        } finally {
            ServletRequestPathUtils.setParsedRequestPath(cached, request);
        }
        return null;
    }
}
