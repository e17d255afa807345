package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.WorkContext;
import java.util.Map;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Dispatchers;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.server.CoWebFilter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/**
 * Adds a request's account to the context in which WebFlux runs a suspending handler. Load it only if the app has coroutines.
 *
 * <p>The one way in is an attribute of the exchange. Filters, handlers and exception handlers all read it, and differ in what
 * they do when it is absent. So it holds the account only while the handler is being called, on top of what that kind of
 * handler would have had.
 */
final class HandlerCoroutines extends FirstInDispatch<HandlerAdapter> implements HandlerAdapter {
    private static final String CONTEXT = CoWebFilter.COROUTINE_CONTEXT_ATTRIBUTE;

    /** It came with Spring 7. */
    private static final String PROPAGATION = "org.springframework.core.PropagationContextElement";

    private final @Nullable Class<?> propagation;

    HandlerCoroutines(ListableBeanFactory beans) {
        super(beans, HandlerAdapter.class);
        ClassLoader loader = KotlinDetector.class.getClassLoader();
        this.propagation =
                ClassUtils.isPresent(PROPAGATION, loader) ? ClassUtils.resolveClassName(PROPAGATION, loader) : null;
    }

    @Override
    public boolean supports(Object handler) {
        boolean maySuspend = handler instanceof HandlerMethod method
                ? KotlinDetector.isSuspendingFunction(method.getMethod())
                : handler instanceof HandlerFunction<?>;
        return maySuspend && next(adapter -> adapter.supports(handler)).isPresent();
    }

    @Override
    public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
        HandlerAdapter next = next(adapter -> adapter.supports(handler)).orElseThrow();
        Map<String, Object> attributes = exchange.getAttributes();
        if (!(attributes.get(HttpAccounting.REQUEST) instanceof Call call)) {
            return next.handle(exchange, handler);
        }
        CoroutineContext own = (CoroutineContext) attributes.get(CONTEXT);
        CoroutineContext billed = (own != null ? own : springsDefault(handler))
                .plus(WorkContext.InCoroutines.element(call.workContext()));
        Runnable restore = () -> attributes.computeIfPresent(CONTEXT, (key, now) -> billed.equals(now) ? own : now);
        attributes.put(CONTEXT, billed);
        try {
            return next.handle(exchange, handler).doOnTerminate(restore).doOnCancel(restore);
        } catch (RuntimeException e) {
            restore.run();
            throw e;
        }
    }

    /** As in Spring's {@code CoroutinesUtils} for a method, and its {@code coRouter} for a function. */
    private CoroutineContext springsDefault(Object handler) {
        return propagation != null && handler instanceof HandlerMethod && Hooks.isAutomaticContextPropagationEnabled()
                ? Dispatchers.getUnconfined().plus((CoroutineContext) BeanUtils.instantiateClass(propagation))
                : Dispatchers.getUnconfined();
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.reflection().registerTypeIfPresent(loader, PROPAGATION, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS);
        }
    }
}
