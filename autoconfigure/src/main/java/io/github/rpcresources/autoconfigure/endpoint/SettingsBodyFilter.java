package io.github.rpcresources.autoconfigure.endpoint;

import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Applies {@link SettingsJson#quoteSettings} in WebFlux. */
final class SettingsBodyFilter implements WebFilter {
    /** What WebFlux itself takes by default. */
    private static final int MAX_BYTES = 256 * 1024;

    private final EndpointPaths paths;

    SettingsBodyFilter(EndpointPaths paths) {
        this.paths = paths;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        if (!paths.isAdminSettings(request.getPath().pathWithinApplication().value())) {
            return chain.filter(exchange);
        }
        var rewritten = new ServerHttpRequestDecorator(request) {
            @Override
            public Flux<DataBuffer> getBody() {
                return DataBufferUtils.join(super.getBody(), MAX_BYTES)
                        .map(SettingsBodyFilter::quoteSettings)
                        .flux();
            }
        };
        return chain.filter(exchange.mutate().request(rewritten).build());
    }

    private static DataBuffer quoteSettings(DataBuffer body) {
        byte[] bytes = new byte[body.readableByteCount()];
        body.read(bytes);
        DataBufferUtils.release(body);
        return DefaultDataBufferFactory.sharedInstance.wrap(SettingsJson.quoteSettings(bytes));
    }
}
