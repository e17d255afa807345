package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.CallerResolver;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.grpc.PriorityResolver;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Hands the app's resolvers to {@link GrpcResources} before they are made. A resolver may need a gRPC client, whose
 * channel needs that very bean.
 */
final class ResolverBeans {
    private final ListableBeanFactory beans;
    private final List<Supplier<?>> promised = new CopyOnWriteArrayList<>();

    ResolverBeans(ListableBeanFactory beans) {
        this.beans = beans;
    }

    GrpcResources addTo(GrpcResources grpc) {
        GrpcResources wired = grpc;
        if (isDefined(CallerResolver.class)) {
            Supplier<CallerResolver> callers = later(CallerResolver.class, (call, headers) -> null);
            wired = wired.withCallerResolver((call, headers) -> callers.get().resolve(call, headers));
        }
        if (isDefined(PriorityResolver.class)) {
            Supplier<PriorityResolver> priorities =
                    later(PriorityResolver.class, (call, headers, configured) -> configured);
            wired = wired.withPriorityResolver(
                    (call, headers, configured) -> priorities.get().resolve(call, headers, configured));
        }
        return wired;
    }

    /** Makes them now, so that a failure stops startup and no call waits for a bean. */
    void make() {
        for (Supplier<?> resolver : promised) {
            var unused = resolver.get();
        }
    }

    private boolean isDefined(Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type).length > 0;
    }

    private <T> Supplier<T> later(Class<T> type, T ifBeanIsNull) {
        Supplier<T> bean =
                SingletonSupplier.of(() -> beans.getBeanProvider(type).getIfAvailable(() -> ifBeanIsNull));
        promised.add(bean);
        return bean;
    }
}
