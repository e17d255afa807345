package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.BackgroundThreads;
import io.github.rpcresources.spi.Call;
import java.security.Principal;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Admits WebFlux requests. A waiter holds no thread, and leaves the queue when its client goes.
 *
 * <p>WebFlux commits a response when the first of its body is ready. For a single value that is the end of the work, so
 * the slot goes back then. A stream also gives it back if no thread works on its first event, which may never come.
 */
final class ReactiveAdmissionFilter implements WebFilter, Ordered {

    private final HttpAdmission admission;
    private final BackgroundThreads threads;
    private final WebFluxCors cors;
    private final Predicate<ServerWebExchange> onManagementPort;

    ReactiveAdmissionFilter(
            HttpAdmission admission,
            BackgroundThreads threads,
            WebFluxCors cors,
            Predicate<ServerWebExchange> onManagementPort) {
        this.admission = admission;
        this.threads = threads;
        this.cors = cors;
        this.onManagementPort = onManagementPort;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return onManagementPort.test(exchange) ? chain.filter(exchange) : Mono.defer(() -> admit(exchange, chain));
    }

    private Mono<Void> admit(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        Function<String, @Nullable String> headers = name -> headerOf(request, name);
        boolean preflight = HttpAdmission.announcedMethod(request.getMethod().name(), headers) != null;
        if ((preflight && cors.answersPreflights())
                || admission.isActuators(request.getPath().pathWithinApplication())) {
            return chain.filter(exchange);
        }
        HeldSlot slot = admission.start(
                exchange.getAttribute(HttpAccounting.REQUEST),
                request.getMethod().name(),
                request.getPath().pathWithinApplication(),
                headers);
        if (slot == null) {
            return chain.filter(exchange);
        }
        Mono<Optional<RefusalReason>> asking = Mono.create(sink -> ask(slot.admission(), sink));
        return (admission.hasResolvers() ? resolve(slot.call(), exchange).then(asking) : asking)
                .flatMap(refusal -> refusal.isPresent()
                        ? refuse(exchange, headers.apply(HttpHeaders.ORIGIN) != null, refusal.get())
                        : serve(slot, exchange, chain))
                // Before the outer filters hear of the end, since they may retry.
                .doOnTerminate(slot::finish)
                .doOnCancel(slot::finish);
    }

    /** Spring Security's firewall throws when a value that it dislikes is read, as most UTF-8 is. The app may never read it. */
    static @Nullable String headerOf(ServerHttpRequest request, String name) {
        try {
            return request.getHeaders().getFirst(name);
        } catch (RuntimeException rejected) {
            return request instanceof ServerHttpRequestDecorator decorator
                    ? headerOf(decorator.getDelegate(), name)
                    : null;
        }
    }

    /** A principal that cannot be loaded is the handler's to report, if it needs one. */
    static Mono<Optional<Principal>> principalOf(ServerWebExchange exchange) {
        return exchange.<Principal>getPrincipal().onErrorComplete().singleOptional();
    }

    private Mono<Optional<Principal>> resolve(Call call, ServerWebExchange exchange) {
        return principalOf(exchange)
                .doOnNext(principal -> admission.resolve(call, exchange.getRequest(), principal.orElse(null)));
    }

    private void ask(Admission claim, MonoSink<Optional<RefusalReason>> sink) {
        claim.ask();
        resumeWith(claim.refusal(), sink);
    }

    /** Goes on in a thread of the kind that the request is on, if the outcome is not there yet. */
    private <T> void resumeWith(CompletableFuture<? extends T> outcome, MonoSink<T> sink) {
        if (outcome.isDone()) {
            sink.success(outcome.join());
            return;
        }
        // An outer filter may have moved to a thread that can block, and then the handler may rely on that.
        Scheduler scheduler = Schedulers.isInNonBlockingThread() ? Schedulers.parallel() : Schedulers.boundedElastic();
        // Reactor's hooks copy thread-locals from whoever schedules. So they wrap the task here, on the request's own
        // thread, and it is then scheduled from one of ours, which has none.
        Runnable resume = Schedulers.onSchedule(() -> sink.success(outcome.join()));
        Runnable schedule = () -> {
            try {
                scheduler.schedule(resume);
            } catch (RuntimeException rejected) {
                sink.error(rejected);
            }
        };
        var unused = outcome.thenRun(() -> threads.handOver(schedule));
    }

    private Mono<Void> serve(HeldSlot slot, ServerWebExchange exchange, WebFilterChain chain) {
        Runnable noteHandler = () -> admission.noteHandler(
                exchange.getRequest().getMethod().name(),
                exchange.getAttribute(ReactiveAccountingFilter.HANDLER_PATTERN));
        slot.begin();
        exchange.getResponse()
                .beforeCommit(() -> Mono.fromRunnable(() -> {
                    noteHandler.run();
                    slot.releaseEarly();
                }));
        var watched = new WatchedExchange(
                exchange,
                Mono.create(sink -> resumeWith(slot.regain(true), sink)).then(),
                writing -> new SubscribedForRequest(writing, slot.call(), slot::markAsStream));
        slot.beginWork();
        return new SubscribedForRequest(Mono.defer(() -> chain.filter(watched)), slot.call(), () -> {
            slot.endWork();
            noteHandler.run();
        });
    }

    private Mono<Void> refuse(ServerWebExchange exchange, boolean hasOrigin, RefusalReason reason) {
        Mono<Void> refusing = Mono.defer(() -> refuse(exchange.getResponse(), reason));
        return hasOrigin ? cors.addHeaders(exchange).then(refusing) : refusing;
    }

    private Mono<Void> refuse(ServerHttpResponse response, RefusalReason reason) {
        if (response.getHeaders().getFirst(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN) != null) {
            response.getHeaders().add(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, HttpHeaders.RETRY_AFTER);
        }
        response.setStatusCode(HttpStatus.SERVICE_UNAVAILABLE);
        response.getHeaders().set(HttpHeaders.RETRY_AFTER, admission.retryAfter());
        response.getHeaders().set(HttpHeaders.CONTENT_TYPE, HttpAdmission.REFUSAL_TYPE);
        return response.writeWith(
                Mono.fromSupplier(() -> response.bufferFactory().wrap(HttpAdmission.refusalBody(reason))));
    }
}
