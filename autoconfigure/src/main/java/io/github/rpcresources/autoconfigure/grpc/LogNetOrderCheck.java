package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.grpc.CallerResolver;
import io.github.rpcresources.grpc.PriorityResolver;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Facts;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
    private final Advisor advisor;
    private final ListableBeanFactory beans;

    LogNetOrderCheck(Advisor advisor, ListableBeanFactory beans) {
        this.advisor = advisor;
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
                "Give an @Order, such as 0, to any that authenticates or that should see refusals.",
                Map.of());
        boolean hasResolver = Stream.of(PriorityResolver.class, CallerResolver.class)
                .anyMatch(type -> beans.getBeanNamesForType(type).length > 0);
        advisor.add(Topic.SETUP, facts -> hasResolver || hasLimit(facts) ? List.of(advice) : List.of());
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

    private static boolean hasLimit(Facts facts) {
        return facts.settings().limitsSlots() || facts.settings().methods().hasLimit();
    }
}
