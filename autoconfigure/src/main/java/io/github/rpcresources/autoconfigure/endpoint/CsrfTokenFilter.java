package io.github.rpcresources.autoconfigure.endpoint;

import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Gives the page the token that its writes need, in WebFlux. See {@link AdminEndpoint#CSRF_HEADER}. */
final class CsrfTokenFilter implements WebFilter {
    private final EndpointPaths paths;

    CsrfTokenFilter(EndpointPaths paths) {
        this.paths = paths;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        Mono<CsrfToken> lazyToken = exchange.getAttribute(CsrfToken.class.getName());
        if (lazyToken == null
                || exchange.getRequest().getHeaders().getFirst(AdminEndpoint.CSRF_HEADER) == null
                || !paths.isAdminSettings(
                        exchange.getRequest().getPath().pathWithinApplication().value())) {
            return chain.filter(exchange);
        }
        return lazyToken
                .doOnNext(token -> exchange.getResponse()
                        .getHeaders()
                        .set(AdminEndpoint.CSRF_HEADER, token.getHeaderName() + " " + token.getToken()))
                .then(Mono.defer(() -> chain.filter(exchange)));
    }
}
