package io.github.rpcresources.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.internal.BareNumberCheck;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.PropertiesReader;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.spi.settings.Values;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;

/** Makes the {@link RpcResources} bean, on which every other feature depends. */
@AutoConfiguration
@ConditionalOnSwitch("enabled")
public final class RpcResourcesAutoConfiguration {
    RpcResourcesAutoConfiguration() {}

    /** The settings as they were configured. Those in force, with any overrides, are in {@link PropertiesInForce}. */
    @Bean
    Settings rpcResourcesSettings(Environment environment) {
        Settings.Builder settings = new PropertiesReader(environment).read().toBuilder();
        // An app that was built ahead of time with the starter on has these beans, whatever the switch says now.
        settings.general().set(StarterKeys.ENABLED, true);
        return settings.build();
    }

    @Bean
    @ConditionalOnMissingBean
    RpcResources rpcResources(Settings settings, ObjectProvider<TaskDecorator> decorators) {
        return start(settings, decorators);
    }

    @Bean
    WiredResources rpcResourcesWired(
            RpcResources resources,
            Settings settings,
            ObjectProvider<TaskDecorator> decorators,
            ApplicationContext context) {
        return new WiredResources(resources, context, () -> start(settings, decorators));
    }

    @Bean
    PropertiesInForce rpcResourcesPropertiesInForce(WiredResources resources, Settings settings) {
        return new PropertiesInForce(settings, Spi.of(resources.get()).configuration());
    }

    @Bean
    BareNumberCheck rpcResourcesBareNumberCheck(WiredResources resources, PropertiesInForce properties) {
        return new BareNumberCheck(properties, Spi.of(resources.get()).advice());
    }

    static RpcResources start(Settings settings, ObjectProvider<TaskDecorator> decorators) {
        // Looked up at the first task, since a decorator may itself depend on this bean. That may be on an event loop,
        // so it takes no lock.
        var found = new AtomicReference<@Nullable TaskDecorator>();
        Supplier<TaskDecorator> decorator =
                () -> requireNonNull(found.updateAndGet(known -> known != null ? known : appDecorator(decorators)));
        return Spi.start(settings.toBuilder()
                .taskDecorator(task -> decorator.get().decorate(task))
                .build());
    }

    private static TaskDecorator appDecorator(ObjectProvider<TaskDecorator> decorators) {
        return decorators.getIfUnique(
                () -> new CompositeTaskDecorator(decorators.orderedStream().toList()));
    }

    /**
     * Logs what is wrong with the setup, once every bean has added its rules. Propagation is noted here, and not with the
     * gRPC wiring, so that an app that lacks that or has its own is told too.
     */
    @Bean
    ApplicationListener<ContextRefreshedEvent> rpcResourcesSetupCheck(WiredResources resources, Settings settings) {
        Values values = settings.general();
        Spi spi = Spi.of(resources.get());
        spi.wiring()
                .notePropagation(
                        Stream.of(Propagated.values())
                                .filter(what -> values.given(what.header()) != null)
                                .collect(Collectors.toSet()),
                        values.get(StarterKeys.PROPAGATE_EXCEPT));
        return event -> spi.advice().checkSetup();
    }

    @Bean
    GracefulClose rpcResourcesGracefulClose(WiredResources resources, Settings settings, ApplicationContext context) {
        return new GracefulClose(
                resources::beginShutdown,
                () -> resources.close(settings.general().get(StarterKeys.SHUTDOWN_GRACE_PERIOD)),
                context);
    }
}
