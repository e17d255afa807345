package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.WorkContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpEntity;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.reactive.function.server.EntityResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Mono;

/**
 * Bills the making and encoding of a many-valued result's items. That happens when the server asks for more, on its own
 * thread and from outside the request's chain.
 *
 * <p>It passes each such result on to the handler that would have had it, with a response that brackets the asking. A filter
 * could wrap the response instead, but then the app's code would meet the wrapper too.
 */
final class StreamedResults extends FirstInDispatch<HandlerResultHandler> implements HandlerResultHandler {
    private final ReactiveAdapterRegistry adapters = ReactiveAdapterRegistry.getSharedInstance();

    StreamedResults(ListableBeanFactory beans) {
        super(beans, HandlerResultHandler.class);
    }

    @Override
    public boolean supports(HandlerResult result) {
        Object body = bodyOf(result.getReturnValue());
        ReactiveAdapter adapter = body == null ? null : adapters.getAdapter(body.getClass());
        return adapter != null && adapter.isMultiValue() && handlerOf(result).isPresent();
    }

    private static @Nullable Object bodyOf(@Nullable Object value) {
        if (value instanceof HttpEntity<?> entity) {
            return entity.getBody();
        }
        return value instanceof EntityResponse<?> response ? response.entity() : value;
    }

    private Optional<HandlerResultHandler> handlerOf(HandlerResult result) {
        return next(handler -> handler.supports(result));
    }

    @Override
    public Mono<Void> handleResult(ServerWebExchange exchange, HandlerResult result) {
        ServerWebExchange billed = exchange.getAttribute(HttpAccounting.REQUEST) instanceof Call call
                ? exchange.mutate()
                        .response(new BilledResponse(exchange.getResponse(), call.workContext()))
                        .build()
                : exchange;
        return handlerOf(result).orElseThrow().handleResult(billed, result);
    }

    private static final class BilledResponse extends ServerHttpResponseDecorator {
        private final WorkContext workContext;

        BilledResponse(ServerHttpResponse response, WorkContext workContext) {
            super(response);
            this.workContext = workContext;
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            return super.writeWith(body instanceof Mono<?> ? body : billed(body));
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return super.writeAndFlushWith(billed(body));
        }

        private <T> Flux<T> billed(Publisher<T> body) {
            return new FluxOperator<T, T>(Flux.from(body)) {
                @Override
                public void subscribe(CoreSubscriber<? super T> writer) {
                    source.subscribe(WorkContext.InReactor.<T>subscriber(workContext, writer));
                }
            };
        }
    }
}
