package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.spi.Call;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Joins a WebFlux request to its span. Its observation starts before any filter, when there is no call yet. */
final class ReactiveSpanFilter implements WebFilter, Ordered {
    private final CallSpans spans;

    ReactiveSpanFilter(CallSpans spans) {
        this.spans = spans;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (exchange.getAttribute(Call.class.getName()) instanceof Call call) {
            ServerRequestObservationContext.findCurrent(exchange.getAttributes())
                    .ifPresent(context -> spans.join(call, context));
        }
        return chain.filter(exchange);
    }
}
