package io.github.rpcresources.autoconfigure.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.mock.web.server.MockServerWebExchange;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.security.web.csrf.DefaultCsrfToken;
import org.springframework.web.servlet.HandlerMapping;
import reactor.core.publisher.Mono;

/** The token goes only to a request for the admin endpoint's settings that asks for it. Also covers {@link CsrfTokenInterceptor}. */
class CsrfTokenFilterTest {
    private static final String ASKERS = """
            /actuator/admin/settings, true, X-CSRF-TOKEN secret
            /actuator/admin/settings, false,
            /actuator/admin/calls, true,
            /shop/settings, true,
            """;

    private final EndpointPaths paths = withAdminAt("/actuator/admin");

    private static EndpointPaths withAdminAt(String path) {
        var mapped = new PathMappedEndpoints("/actuator", List.of()) {
            @Override
            public String getPath(EndpointId id) {
                return id.equals(EndpointId.of(AdminEndpoint.ID)) ? path : null;
            }
        };
        var beans = new StaticListableBeanFactory(Map.of("mapped", mapped));
        return new EndpointPaths(beans.getBeanProvider(PathMappedEndpoints.class));
    }

    @ParameterizedTest
    @CsvSource(textBlock = ASKERS)
    void inWebFlux(String path, boolean asks, String expected) {
        var exchange = MockServerWebExchange.from(
                MockServerHttpRequest.get(path).header(asks ? AdminEndpoint.CSRF_HEADER : "X-Other", "?"));
        var token =
                new org.springframework.security.web.server.csrf.DefaultCsrfToken("X-CSRF-TOKEN", "_csrf", "secret");
        exchange.getAttributes()
                .put(org.springframework.security.web.server.csrf.CsrfToken.class.getName(), Mono.just(token));
        var passedOn = new AtomicInteger();

        new CsrfTokenFilter(paths)
                .filter(exchange, same -> Mono.fromRunnable(passedOn::incrementAndGet))
                .block();

        assertThat(exchange.getResponse().getHeaders().getFirst(AdminEndpoint.CSRF_HEADER))
                .isEqualTo(expected);
        assertThat(passedOn).hasValue(1);
    }

    @ParameterizedTest
    @CsvSource(textBlock = ASKERS)
    void inSpringMvc(String path, boolean asks, String expected) {
        var request = new MockHttpServletRequest();
        request.addHeader(asks ? AdminEndpoint.CSRF_HEADER : "X-Other", "?");
        request.setAttribute(HandlerMapping.PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE, path);
        request.setAttribute(CsrfToken.class.getName(), new DefaultCsrfToken("X-CSRF-TOKEN", "_csrf", "secret"));
        var response = new MockHttpServletResponse();

        assertThat(new CsrfTokenInterceptor(paths).preHandle(request, response, this))
                .isTrue();

        assertThat(response.getHeader(AdminEndpoint.CSRF_HEADER)).isEqualTo(expected);
    }
}
