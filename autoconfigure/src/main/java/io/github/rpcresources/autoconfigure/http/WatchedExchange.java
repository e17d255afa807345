package io.github.rpcresources.autoconfigure.http;

import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ZeroCopyHttpOutputMessage;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.util.MultiValueMap;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Tells when all of a WebFlux request's body has come, and when its response turns out to be a stream. */
final class WatchedExchange extends ServerWebExchangeDecorator {
    private final Mono<Void> afterBody;
    private final UnaryOperator<Mono<Void>> aroundStream;
    private final ServerHttpRequest request;
    private final ServerHttpResponse response;

    /**
     * Wraps an exchange.
     *
     * @param afterBody what the body's end waits for
     * @param aroundStream takes the writing of a stream, and returns what to subscribe to in its place
     */
    WatchedExchange(ServerWebExchange exchange, Mono<Void> afterBody, UnaryOperator<Mono<Void>> aroundStream) {
        super(exchange);
        this.afterBody = afterBody;
        this.aroundStream = aroundStream;
        this.request = new ServerHttpRequestDecorator(exchange.getRequest()) {
            @Override
            public Flux<DataBuffer> getBody() {
                return super.getBody().concatWith(afterBody.then(Mono.empty()));
            }
        };
        this.response = exchange.getResponse() instanceof ZeroCopyHttpOutputMessage
                ? new FileResponse(exchange.getResponse())
                : new Response(exchange.getResponse());
    }

    @Override
    public ServerHttpRequest getRequest() {
        return request;
    }

    @Override
    public ServerHttpResponse getResponse() {
        return response;
    }

    @Override
    public Mono<MultiValueMap<String, String>> getFormData() {
        return super.getFormData().flatMap(form -> form.isEmpty() ? Mono.just(form) : afterBody.thenReturn(form));
    }

    @Override
    public Mono<MultiValueMap<String, Part>> getMultipartData() {
        return super.getMultipartData()
                .flatMap(parts -> parts.isEmpty() ? Mono.just(parts) : afterBody.thenReturn(parts));
    }

    private class Response extends ServerHttpResponseDecorator {
        Response(ServerHttpResponse response) {
            super(response);
        }

        /** Many values of another type, as in a JSON array, are one answer. Spring MVC draws the same line. */
        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            String type = body instanceof Mono<?> ? null : getHeaders().getFirst(HttpHeaders.CONTENT_TYPE);
            boolean stream =
                    type != null && (HttpAdmission.isStream(type) || type.startsWith(MediaType.TEXT_PLAIN_VALUE));
            return stream ? asStream(super.writeWith(body)) : super.writeWith(body);
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return asStream(super.writeAndFlushWith(body));
        }

        /** A client can have a single value written as an event, by its {@code Accept} header. */
        private Mono<Void> asStream(Mono<Void> writing) {
            return SingleValues.areReturnedBy(getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE))
                    ? writing
                    : aroundStream.apply(writing);
        }
    }

    /** Keeps the server's way to send a file without copying it. */
    private final class FileResponse extends Response implements ZeroCopyHttpOutputMessage {
        FileResponse(ServerHttpResponse response) {
            super(response);
        }

        @Override
        public Mono<Void> writeWith(Path file, long position, long count) {
            return ((ZeroCopyHttpOutputMessage) getDelegate()).writeWith(file, position, count);
        }
    }
}
