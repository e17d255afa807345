package io.github.rpcresources.autoconfigure.endpoint;

import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Type;
import org.springframework.core.MethodParameter;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/**
 * Bounds and prepares the admin endpoint's bodies in Spring MVC, where Actuator reads one for any HTTP method. Unlike a filter,
 * it reaches a management server too. It comes first, so that no catch-all handler of the app's turns a refusal into a 500.
 */
@ControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE)
final class AdminBodyAdvice extends RequestBodyAdviceAdapter {
    private final EndpointPaths paths;

    AdminBodyAdvice(EndpointPaths paths) {
        this.paths = paths;
    }

    @Override
    public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> converter) {
        RequestAttributes request = RequestContextHolder.getRequestAttributes();
        return request != null
                && request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE, RequestAttributes.SCOPE_REQUEST)
                        instanceof String pattern
                && paths.isAdminPattern(pattern);
    }

    @Override
    public HttpInputMessage beforeBodyRead(
            HttpInputMessage message,
            MethodParameter parameter,
            Type type,
            Class<? extends HttpMessageConverter<?>> converter)
            throws IOException {
        InputStream body;
        try {
            SettingsJson.checkSize(message.getHeaders().getContentLength());
            body = new ByteArrayInputStream(
                    SettingsJson.quoteSettings(message.getBody().readNBytes(SettingsJson.MAX_BYTES + 1)));
        } catch (AdminRefusal e) {
            throw new RefusedBody(e);
        }
        return new HttpInputMessage() {
            @Override
            public InputStream getBody() {
                return body;
            }

            @Override
            public HttpHeaders getHeaders() {
                return message.getHeaders();
            }
        };
    }

    @ExceptionHandler
    void answer(RefusedBody refused, HttpServletResponse response) throws IOException {
        response.setStatus(refused.refusal.status);
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.getOutputStream().write(SettingsJson.bytesOf(refused.refusal.answer()));
    }

    static final class RefusedBody extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final AdminRefusal refusal;

        RefusedBody(AdminRefusal refusal) {
            super(refusal.getMessage());
            this.refusal = refusal;
        }
    }
}
