package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.grpc.CallerResolver;
import io.github.rpcresources.grpc.PriorityResolver;
import io.github.rpcresources.internal.Engine;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.lognet.springboot.grpc.GRpcGlobalInterceptor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.annotation.OrderUtils;

/**
 * Names the global interceptors that may run after admission, where that matters. LogNet breaks ties by the hash of a
 * bean's name, so nothing can be put after an interceptor that has no order.
 */
final class LogNetOrderCheck implements SmartInitializingSingleton {
    private static final Log log = LogFactory.getLog(LogNetServerAutoConfiguration.class);

    private final Engine engine;
    private final ListableBeanFactory beans;

    LogNetOrderCheck(Engine engine, ListableBeanFactory beans) {
        this.engine = engine;
        this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<String> unordered = beans.getBeansWithAnnotation(GRpcGlobalInterceptor.class).entrySet().stream()
                .filter(bean -> !bean.getKey().equals(LogNetServerAutoConfiguration.ADMISSION)
                        && orderOf(bean.getKey(), bean.getValue()) == Ordered.LOWEST_PRECEDENCE)
                .map(Map.Entry::getKey)
                .toList();
        if (unordered.isEmpty()) {
            return;
        }
        var advice = new Advice(
                "gRPC server",
                "LogNet may run these interceptors after admission, since they have no order: "
                        + String.join(", ", unordered) + ".",
                "Give an @Order, such as 0, to any that authenticates or that should see refusals.");
        boolean hasResolver = Stream.of(PriorityResolver.class, CallerResolver.class)
                .anyMatch(type -> beans.getBeanNamesForType(type).length > 0);
        if (hasResolver || hasLimit()) {
            log.warn(advice.finding() + " " + advice.suggestion());
        }
        engine.settingsCheck().add(() -> hasResolver || hasLimit() ? List.of(advice) : List.of());
    }

    private int orderOf(String name, Object bean) {
        Order annotation = beans.findAnnotationOnBean(name, Order.class);
        if (annotation != null) {
            return annotation.value();
        }
        return bean instanceof Ordered ordered
                ? ordered.getOrder()
                : OrderUtils.getOrder(bean.getClass(), Ordered.LOWEST_PRECEDENCE);
    }

    private boolean hasLimit() {
        return engine.settings().slots().limited()
                || engine.settings().methods().hasLimit();
    }
}
