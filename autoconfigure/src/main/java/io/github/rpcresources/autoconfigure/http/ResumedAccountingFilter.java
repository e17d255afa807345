package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Puts a request back on its account before its handler, since a filter that has suspended goes on from a thread with none. */
final class ResumedAccountingFilter implements WebFilter, Ordered {
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return exchange.getAttribute(HttpAccounting.REQUEST) instanceof Call call
                ? new SubscribedForRequest(chain.filter(exchange), call, () -> {})
                : chain.filter(exchange);
    }
}
