package io.github.rpcresources.compat.internal;

import static java.util.Objects.requireNonNull;

import io.grpc.internal.StreamListener;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the listener that a transport tells of a stream's events, and hands {@code onReady} to a watcher. It is a proxy,
 * since the listeners' interfaces gain methods from one version of grpc-java to the next.
 */
record ReadinessProxy(StreamListener stock, Consumer<Runnable> watcher) implements InvocationHandler {
    static Object around(Class<?> contract, Object stock, Consumer<Runnable> watcher) {
        return Proxy.newProxyInstance(
                contract.getClassLoader(),
                new Class<?>[] {contract},
                new ReadinessProxy((StreamListener) stock, watcher));
    }

    /** Returns grpc-java's own listener, whether or not one of these stands in for it. */
    static Object unwrap(Object listener) {
        return listener instanceof Proxy && Proxy.getInvocationHandler(listener) instanceof ReadinessProxy ours
                ? ours.stock
                : listener;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        if (method.getName().equals("onReady")) {
            watcher.accept(stock::onReady);
            return null;
        }
        try {
            return method.invoke(stock, arguments);
        } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
