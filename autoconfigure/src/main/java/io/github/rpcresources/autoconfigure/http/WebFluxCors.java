package io.github.rpcresources.autoconfigure.http;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.web.reactive.DispatcherHandler;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Asks WebFlux's handler mappings about CORS, which they would otherwise get to only after admission. */
final class WebFluxCors implements SmartInitializingSingleton {
    private final ApplicationContext context;

    /** Null if the app has put a handler of its own in the place of WebFlux's dispatcher. */
    private volatile @Nullable List<HandlerMapping> mappings;

    WebFluxCors(ApplicationContext context) {
        this.context = context;
    }

    @Override
    public void afterSingletonsInstantiated() {
        String name = WebHttpHandlerBuilder.WEB_HANDLER_BEAN_NAME;
        if (context.containsBean(name) && context.getBean(name) instanceof DispatcherHandler dispatcher) {
            mappings = dispatcher.getHandlerMappings();
        }
    }

    /** The dispatcher never runs a handler for a preflight. */
    boolean answersPreflights() {
        return mappings != null;
    }

    /** Gives the response the headers that the handler's would have had, which a mapping does as it finds the handler. */
    Mono<Void> addHeaders(ServerWebExchange exchange) {
        return Flux.fromIterable(Objects.requireNonNullElse(mappings, List.<HandlerMapping>of()))
                .concatMap(mapping -> mapping.getHandler(exchange))
                .next()
                .onErrorComplete()
                .then();
    }
}
