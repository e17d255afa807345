package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Calls;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Reports the server's load on every WebFlux response. */
final class ReactiveLoadFilter implements WebFilter, Ordered {
    private final Calls calls;

    ReactiveLoadFilter(Calls calls) {
        this.calls = calls;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpResponse response = exchange.getResponse();
        response.beforeCommit(() -> Mono.fromRunnable(() -> {
            String report = LoadHeader.inPlaceOf(response.getHeaders().getFirst(LoadHeader.NAME), calls);
            if (report != null) {
                response.getHeaders().set(LoadHeader.NAME, report);
            }
        }));
        return chain.filter(exchange);
    }
}
