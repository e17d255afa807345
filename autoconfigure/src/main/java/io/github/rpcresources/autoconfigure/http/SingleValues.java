package io.github.rpcresources.autoconfigure.http;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;
import org.springframework.web.method.HandlerMethod;

/** Tells from a WebFlux handler's declared type that it answers with one value, and so never with a stream. */
final class SingleValues {
    /** A handler with such a result may write anything. */
    private static final Set<String> SAY_NOTHING = Set.of(
            "void",
            "java.lang.Void",
            "java.lang.Object",
            "kotlin.Unit",
            "org.springframework.web.reactive.function.server.ServerResponse",
            "org.springframework.web.reactive.result.view.Rendering",
            "org.springframework.web.reactive.result.view.FragmentsRendering");

    private SingleValues() {}

    static boolean areReturnedBy(@Nullable Object handler) {
        return handler instanceof HandlerMethod method
                && isSingle(ResolvableType.forMethodParameter(method.getReturnType()));
    }

    private static boolean isSingle(ResolvableType type) {
        if (HttpEntity.class.isAssignableFrom(type.toClass())) {
            return isSingle(type.as(HttpEntity.class).getGeneric());
        }
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type.toClass());
        if (adapter == null) {
            return !SAY_NOTHING.contains(type.toClass().getName());
        }
        ResolvableType value = type.getGeneric();
        return !adapter.isMultiValue() && !adapter.isNoValue() && (value.toClass() == Object.class || isSingle(value));
    }
}
