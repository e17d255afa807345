package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import java.util.Map;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Bills WebFlux requests to their routes. It starts each chain on its request's account, and Reactor's hooks carry that on. */
final class ReactiveAccountingFilter implements WebFilter, Ordered {
    static final String HANDLER_PATTERN = "org.springframework.web.reactive.HandlerMapping.bestMatchingPattern";

    private final HttpAccounting accounting;

    ReactiveAccountingFilter(HttpAccounting accounting) {
        this.accounting = accounting;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return Mono.defer(() -> bill(exchange, chain));
    }

    private Mono<Void> bill(ServerWebExchange exchange, WebFilterChain chain) {
        String method = exchange.getRequest().getMethod().name();
        Map<String, Object> attributes = exchange.getAttributes();
        Call call = accounting.start(method, () -> attributes.get(HANDLER_PATTERN));
        attributes.put(HttpAccounting.REQUEST, call);
        Runnable noteHandler = () -> accounting.noteHandler(call, method, attributes.get(HANDLER_PATTERN));
        exchange.getResponse()
                .beforeCommit(() -> Mono.fromRunnable(() -> {
                    noteHandler.run();
                    call.settle();
                }));
        return new SubscribedForRequest(Mono.defer(() -> chain.filter(exchange)), call, noteHandler)
                .doOnTerminate(call::finish)
                .doOnCancel(call::finish);
    }
}
