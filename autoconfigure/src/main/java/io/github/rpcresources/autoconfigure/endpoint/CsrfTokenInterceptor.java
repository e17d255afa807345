package io.github.rpcresources.autoconfigure.endpoint;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;

/** Gives the page the token that its writes need, in Spring MVC. See {@link AdminEndpoint#CSRF_HEADER}. */
final class CsrfTokenInterceptor implements HandlerInterceptor {
    private final EndpointPaths paths;

    CsrfTokenInterceptor(EndpointPaths paths) {
        this.paths = paths;
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getHeader(AdminEndpoint.CSRF_HEADER) != null
                && request.getAttribute(HandlerMapping.PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE) instanceof String path
                && paths.isAdminSettings(path)
                && request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token) {
            response.setHeader(AdminEndpoint.CSRF_HEADER, token.getHeaderName() + " " + token.getToken());
        }
        return true;
    }
}
