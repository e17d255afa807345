package io.github.rpcresources.autoconfigure.caps;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.internal.ApplicationName;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Spi;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** Hands the app's Bucket4j store to the caps, or says why they hold for this process alone. It does not touch the store. */
final class FleetCaps implements SmartInitializingSingleton {
    private final Spi spi;
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;

    FleetCaps(Spi spi, ConfigurableListableBeanFactory beans, Environment environment) {
        this.spi = spi;
        this.beans = beans;
        this.environment = environment;
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<String> managers = candidates();
        if (managers.isEmpty()) {
            return;
        }
        String application = ApplicationName.in(environment);
        String name = managers.get(0);
        Class<?> keys = keyTypeOf(name);
        if (managers.size() > 1) {
            stayLocal(
                    "the app has several Bucket4j ProxyManager beans: " + String.join(", ", managers),
                    "Mark the one to use as @Primary.");
        } else if (application.isEmpty()) {
            stayLocal(
                    "spring.application.name is not set, and the keys in the Bucket4j store are made from it",
                    "Set spring.application.name, to the same name on every instance.");
        } else if (keys != byte[].class && !keys.isAssignableFrom(String.class)) {
            stayLocal(
                    "the Bucket4j ProxyManager has keys of the type " + keys.getSimpleName(),
                    "Give the app one whose keys are String or byte[], and mark it as @Primary.");
        } else {
            spi.calls().shareCapsThrough(new Bucket4jCapStore(() -> withTextKeys(name, keys), application));
        }
    }

    private List<String> candidates() {
        List<String> all = List.of(beans.getBeanNamesForType(ProxyManager.class, true, false));
        List<String> primary = all.stream()
                .filter(name -> beans.containsBeanDefinition(name)
                        && beans.getMergedBeanDefinition(name).isPrimary())
                .toList();
        return primary.isEmpty() ? all : primary;
    }

    /** Returns {@code Object} where the bean's declaration does not tell. */
    private Class<?> keyTypeOf(String name) {
        return beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name)
                        .getResolvableType()
                        .as(ProxyManager.class)
                        .getGeneric(0)
                        .toClass()
                : Object.class;
    }

    @SuppressWarnings("unchecked") // The type of its keys has been checked.
    private ProxyManager<String> withTextKeys(String name, Class<?> keys) {
        Object manager = beans.getBean(name);
        return keys == byte[].class
                ? ((ProxyManager<byte[]>) manager).withMapper(key -> key.getBytes(UTF_8))
                : (ProxyManager<String>) manager;
    }

    private void stayLocal(String cause, String suggestion) {
        var advice = new Advice(
                "rpc-resources.callers",
                "Callers' caps hold for each process and not for the fleet, since " + cause + ".",
                suggestion,
                Map.of());
        spi.advice().add(Topic.SETUP, facts -> facts.settings().capsCallers() ? List.of(advice) : List.of());
    }
}
