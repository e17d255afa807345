package io.github.rpcresources.autoconfigure.http;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;

/**
 * A bean that WebFlux's dispatcher asks before the others of its type, and that passes the work on to the one that would
 * have had it. Those are found at startup, since an event loop must not wait for the bean factory.
 */
abstract class FirstInDispatch<T> implements Ordered, SmartInitializingSingleton {
    private final ListableBeanFactory beans;
    private final Class<T> type;
    private volatile List<T> others = List.of();

    FirstInDispatch(ListableBeanFactory beans, Class<T> type) {
        this.beans = beans;
        this.type = type;
    }

    @Override
    public final int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public final void afterSingletonsInstantiated() {
        others = BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, type, true, false).values().stream()
                .filter(bean -> !(bean instanceof FirstInDispatch<?>))
                .sorted(AnnotationAwareOrderComparator.INSTANCE)
                .toList();
    }

    /** Returns the bean that the dispatcher would have chosen. */
    final Optional<T> next(Predicate<T> supports) {
        return others.stream().filter(supports).findFirst();
    }
}
