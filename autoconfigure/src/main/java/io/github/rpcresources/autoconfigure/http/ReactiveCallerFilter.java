package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Names a WebFlux request's caller where admission, which otherwise does that, is off. */
final class ReactiveCallerFilter implements WebFilter, Ordered {
    private final RequestResolvers resolvers;

    ReactiveCallerFilter(RequestResolvers resolvers) {
        this.resolvers = resolvers;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE - 1; // Before the filter that puts a request back on its account.
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!resolvers.namesCallers() || !(exchange.getAttribute(HttpAccounting.REQUEST) instanceof Call call)) {
            return chain.filter(exchange);
        }
        if (!resolvers.hasRules()) {
            RequestResolvers.nameIfKnown(
                    call, resolvers.callerIn(name -> ReactiveAdmissionFilter.headerOf(exchange.getRequest(), name)));
            return chain.filter(exchange);
        }
        return ReactiveAdmissionFilter.principalOf(exchange).flatMap(principal -> {
            RequestResolvers.nameIfKnown(call, resolvers.callerBy(exchange.getRequest(), principal.orElse(null)));
            return chain.filter(exchange);
        });
    }
}
