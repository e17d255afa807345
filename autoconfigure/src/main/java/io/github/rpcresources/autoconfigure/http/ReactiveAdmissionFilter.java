package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.BackgroundThreads;
import java.security.Principal;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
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

    ReactiveAdmissionFilter(HttpAdmission admission, BackgroundThreads threads, WebFluxCors cors) {
        this.admission = admission;
        this.threads = threads;
        this.cors = cors;
    }

    /** A request that is given a slot is put back on its account here. For any other, the last filter does that. */
    @Override
    public int getOrder() {
        return admission.takesSlots() ? LOWEST_PRECEDENCE : LOWEST_PRECEDENCE - 1;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return !admission.isNeeded() || admission.isOnManagementPort(exchange.getApplicationContext())
                ? chain.filter(exchange)
                : Mono.defer(() -> admit(exchange, chain));
    }

    private Mono<Void> admit(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        Function<String, @Nullable String> headers = name -> headerOf(request, name);
        boolean preflight = HttpAdmission.announcedMethod(request.getMethod().name(), headers) != null;
        if ((preflight && cors.answersPreflights())
                || admission.isActuators(request.getPath().pathWithinApplication())) {
            return chain.filter(exchange);
        }
        HttpAdmission.Applicant applicant = admission.start(
                exchange.getAttribute(HttpAccounting.REQUEST),
                request.getMethod().name(),
                request.getPath().pathWithinApplication(),
                headers);
        if (applicant == null) {
            return chain.filter(exchange);
        }
        Mono<Void> deciding = Mono.defer(() -> decide(applicant, exchange, chain));
        Mono<Void> admitting = admission.needsResolving(applicant)
                ? resolve(applicant, exchange).then(deciding)
                : deciding;
        HeldSlot slot = applicant.slot();
        // Before the outer filters hear of the end, since they may retry.
        return slot == null ? admitting : admitting.doOnTerminate(slot::finish).doOnCancel(slot::finish);
    }

    private Mono<Void> decide(HttpAdmission.Applicant applicant, ServerWebExchange exchange, WebFilterChain chain) {
        HttpRefusal overCap = admission.meetCaps(applicant);
        HeldSlot slot = applicant.slot();
        if (overCap != null) {
            return refuse(exchange, overCap);
        }
        if (slot == null) {
            exchange.getResponse().beforeCommit(() -> Mono.fromRunnable(() -> noteHandler(exchange)));
            return chain.filter(exchange);
        }
        return Mono.<Optional<RefusalReason>>create(sink -> ask(slot.admission(), sink))
                .flatMap(refusal -> refusal.isPresent()
                        ? refuse(exchange, admission.noSlot(refusal.get()))
                        : serve(slot, exchange, chain));
    }

    /** Spring Security's firewall throws when a value that it dislikes is read, as most UTF-8 is. The app may never read it. */
    private static @Nullable String headerOf(ServerHttpRequest request, String name) {
        try {
            return request.getHeaders().getFirst(name);
        } catch (RuntimeException rejected) {
            return request instanceof ServerHttpRequestDecorator decorator
                    ? headerOf(decorator.getDelegate(), name)
                    : null;
        }
    }

    /** A principal that cannot be loaded is the handler's to report, if it needs one. */
    private Mono<Optional<Principal>> resolve(HttpAdmission.Applicant applicant, ServerWebExchange exchange) {
        return exchange.<Principal>getPrincipal()
                .onErrorComplete()
                .singleOptional()
                .doOnNext(principal -> admission.resolve(applicant, exchange.getRequest(), principal.orElse(null)));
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

    private void noteHandler(ServerWebExchange exchange) {
        admission.noteHandler(
                exchange.getRequest().getMethod().name(),
                exchange.getAttribute(ReactiveAccountingFilter.HANDLER_PATTERN));
    }

    private Mono<Void> serve(HeldSlot slot, ServerWebExchange exchange, WebFilterChain chain) {
        slot.begin();
        exchange.getResponse()
                .beforeCommit(() -> Mono.fromRunnable(() -> {
                    noteHandler(exchange);
                    slot.releaseEarly();
                }));
        var watched = new WatchedExchange(
                exchange,
                Mono.create(sink -> resumeWith(slot.regain(true), sink)).then(),
                writing -> new SubscribedForRequest(writing, slot.call(), slot::markAsStream));
        slot.beginWork();
        return new SubscribedForRequest(Mono.defer(() -> chain.filter(watched)), slot.call(), () -> {
            slot.endWork();
            noteHandler(exchange);
        });
    }

    private Mono<Void> refuse(ServerWebExchange exchange, HttpRefusal refusal) {
        Mono<Void> refusing = Mono.defer(() -> refuse(exchange.getResponse(), refusal));
        return headerOf(exchange.getRequest(), HttpHeaders.ORIGIN) != null
                ? cors.addHeaders(exchange).then(refusing)
                : refusing;
    }

    private static Mono<Void> refuse(ServerHttpResponse response, HttpRefusal refusal) {
        if (response.getHeaders().getFirst(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN) != null) {
            response.getHeaders().add(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, HttpHeaders.RETRY_AFTER);
        }
        response.setStatusCode(refusal.status());
        response.getHeaders().set(HttpHeaders.RETRY_AFTER, Long.toString(refusal.retryAfterSeconds()));
        response.getHeaders().set(HttpHeaders.CONTENT_TYPE, HttpRefusal.TYPE);
        return response.writeWith(
                Mono.fromSupplier(() -> response.bufferFactory().wrap(refusal.body())));
    }
}
