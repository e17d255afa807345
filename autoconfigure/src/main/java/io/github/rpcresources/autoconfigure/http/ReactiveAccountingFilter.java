package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Failure;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Bills WebFlux requests to their routes. It starts each chain on its request's account, and Reactor's hooks carry that on. */
final class ReactiveAccountingFilter implements WebFilter, Ordered {
    static final String HANDLER_PATTERN = "org.springframework.web.reactive.HandlerMapping.bestMatchingPattern";
    private static final String HANDLER = "org.springframework.web.reactive.HandlerMapping.bestMatchingHandler";
    private static final String GATEWAY_ROUTE =
            "org.springframework.cloud.gateway.support.ServerWebExchangeUtils.gatewayRoute";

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
        Call call = accounting.start(method, () -> patternIn(attributes), () -> attributes.get(HANDLER));
        attributes.put(HttpAccounting.REQUEST, call);
        Runnable noteHandler =
                () -> accounting.noteHandler(call, method, patternIn(attributes), attributes.get(HANDLER));
        exchange.getResponse()
                .beforeCommit(() -> Mono.fromRunnable(() -> {
                    noteHandler.run();
                    call.settle();
                }));
        return new SubscribedForRequest(Mono.defer(() -> chain.filter(exchange)), call, noteHandler)
                .doOnSuccess(none -> finish(call, failureIn(exchange.getResponse())))
                .doOnError(error -> fail(call, exchange.getResponse(), error))
                .doOnCancel(() -> cancel(call, exchange.getResponse()));
    }

    /** Spring Cloud Gateway leaves no pattern, and knows its routes by their ids. Without it, its class is never loaded. */
    private static @Nullable Object patternIn(Map<String, Object> attributes) {
        Object route = attributes.get(GATEWAY_ROUTE);
        return route == null ? attributes.get(HANDLER_PATTERN) : "gateway:" + ((Route) route).getId();
    }

    private static @Nullable Failure failureIn(ServerHttpResponse response) {
        HttpStatusCode status = response.getStatusCode();
        return status == null ? null : HttpFailures.ofStatus(status.value());
    }

    private static void finish(Call call, @Nullable Failure failure) {
        call.conclude(failure);
        call.finish();
    }

    /** A client may close its connection as soon as it has read an error. */
    private static void cancel(Call call, ServerHttpResponse response) {
        if (!response.isCommitted()) {
            finish(call, HttpFailures.CANCELLED);
            return;
        }
        Failure failure = failureIn(response);
        finish(call, failure != null || mayBeSentInFull(response) ? failure : HttpFailures.CANCELLED);
    }

    /**
     * An answer of known length is over with its last byte, which can leave before the chain completes. The client may then close its
     * connection, and older versions of Reactor Netty cancel the chain themselves.
     */
    private static boolean mayBeSentInFull(ServerHttpResponse response) {
        HttpStatusCode status = response.getStatusCode();
        return response.getHeaders().getFirst(HttpHeaders.CONTENT_LENGTH) != null
                || HttpStatus.NO_CONTENT.equals(status)
                || HttpStatus.NOT_MODIFIED.equals(status);
    }

    /** The app's exception handlers come after all filters, and have yet to choose the status. */
    private static void fail(Call call, ServerHttpResponse response, Throwable error) {
        if (response.isCommitted()) {
            finish(call, HttpFailures.ofThrown(error, true));
        } else {
            response.beforeCommit(() -> Mono.fromRunnable(() -> call.conclude(failureIn(response))));
            call.finish();
        }
    }
}
