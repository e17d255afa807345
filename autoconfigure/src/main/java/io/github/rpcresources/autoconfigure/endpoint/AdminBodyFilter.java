package io.github.rpcresources.autoconfigure.endpoint;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Bounds and prepares the admin endpoint's bodies in WebFlux. */
final class AdminBodyFilter implements WebFilter {
    private final EndpointPaths paths;
    private final ApplicationContext app;
    private final boolean ownPort;
    private final List<PathPattern> onCloudFoundry = parse(EndpointPaths.CLOUD_FOUNDRY_ADMIN_PATTERNS);
    private volatile @Nullable List<PathPattern> mapped;

    AdminBodyFilter(EndpointPaths paths, ApplicationContext app) {
        this.paths = paths;
        this.app = app;
        this.ownPort = ManagementPortType.get(app.getEnvironment()) != ManagementPortType.SAME;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!isForAdmin(exchange)) {
            return chain.filter(exchange);
        }
        return bodyOf(exchange.getRequest())
                .map(body -> withBody(exchange, body))
                .defaultIfEmpty(withBody(exchange, new byte[0]))
                .flatMap(chain::filter)
                .onErrorResume(AdminRefusal.class, refusal -> answer(refusal, exchange.getResponse()));
    }

    /** With a management port, the same path on the app's own port is the app's. */
    private boolean isForAdmin(ServerWebExchange exchange) {
        PathContainer path = exchange.getRequest().getPath().pathWithinApplication();
        return anyMatches(onCloudFoundry, path)
                || (!(ownPort && app.equals(exchange.getApplicationContext())) && anyMatches(mapped(), path));
    }

    private List<PathPattern> mapped() {
        List<PathPattern> known = mapped;
        if (known == null) {
            known = parse(paths.adminPatterns());
            mapped = known;
        }
        return known;
    }

    private static List<PathPattern> parse(List<String> patterns) {
        return patterns.stream().map(PathPatternParser.defaultInstance::parse).toList();
    }

    private static boolean anyMatches(List<PathPattern> patterns, PathContainer path) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(path));
    }

    private static Mono<byte[]> bodyOf(ServerHttpRequest request) {
        if (request.getHeaders().getContentLength() > SettingsJson.MAX_BYTES) {
            return Mono.error(SettingsJson.tooLarge());
        }
        return DataBufferUtils.join(request.getBody(), SettingsJson.MAX_BYTES)
                .onErrorMap(DataBufferLimitException.class, e -> SettingsJson.tooLarge())
                .map(AdminBodyFilter::bytesOf)
                .filter(body -> body.length > 0)
                .flatMap(body -> Mono.fromCallable(() -> SettingsJson.quoteSettings(body)));
    }

    private static byte[] bytesOf(DataBuffer body) {
        byte[] bytes = new byte[body.readableByteCount()];
        body.read(bytes);
        DataBufferUtils.release(body);
        return bytes;
    }

    private static ServerWebExchange withBody(ServerWebExchange exchange, byte[] body) {
        var request = new ServerHttpRequestDecorator(exchange.getRequest()) {
            @Override
            public Flux<DataBuffer> getBody() {
                return body.length == 0 ? Flux.empty() : Flux.just(DefaultDataBufferFactory.sharedInstance.wrap(body));
            }
        };
        return exchange.mutate().request(request).build();
    }

    private static Mono<Void> answer(AdminRefusal refusal, ServerHttpResponse response) {
        response.setStatusCode(HttpStatusCode.valueOf(refusal.status));
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(SettingsJson.bytesOf(refusal.answer()))));
    }
}
