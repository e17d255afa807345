package io.github.rpcresources.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.internal.BareNumberCheck;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.PropertiesMapper;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.autoconfigure.internal.WiredTransports;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Spi;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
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
import org.springframework.util.StringUtils;

/** Makes the {@link RpcResources} bean, on which every other feature depends. */
@AutoConfiguration
@ConditionalOnSwitch("enabled")
public final class RpcResourcesAutoConfiguration {
    RpcResourcesAutoConfiguration() {}

    @Bean
    PropertiesMapper rpcResourcesSettings(Environment environment) {
        return new PropertiesMapper(environment);
    }

    @Bean
    @ConditionalOnMissingBean
    RpcResources rpcResources(PropertiesMapper settings, ObjectProvider<TaskDecorator> decorators) {
        return builder(settings, decorators).build();
    }

    @Bean
    WiredResources rpcResourcesWired(
            RpcResources resources,
            PropertiesMapper settings,
            ObjectProvider<TaskDecorator> decorators,
            ApplicationContext context) {
        return new WiredResources(
                resources, context, () -> builder(settings, decorators).build());
    }

    @Bean
    PropertiesInForce rpcResourcesPropertiesInForce(WiredResources resources, PropertiesMapper settings) {
        return new PropertiesInForce(settings, Engine.of(resources.get()));
    }

    @Bean
    WiredTransports rpcResourcesWiredTransports(WiredResources resources) {
        return new WiredTransports(Spi.of(resources.get()).advice().wiring());
    }

    @Bean
    BareNumberCheck rpcResourcesBareNumberCheck(WiredResources resources, PropertiesInForce properties) {
        return new BareNumberCheck(properties, Spi.of(resources.get()).advice());
    }

    static RpcResources.Builder builder(PropertiesMapper settings, ObjectProvider<TaskDecorator> decorators) {
        // Looked up at the first task, since a decorator may itself depend on this bean. That may be on an event loop,
        // so it takes no lock.
        var found = new AtomicReference<@Nullable TaskDecorator>();
        Supplier<TaskDecorator> decorator =
                () -> requireNonNull(found.updateAndGet(known -> known != null ? known : appDecorator(decorators)));
        return settings.toBuilder()
                .executor(
                        options -> options.taskDecorator(task -> decorator.get().decorate(task)));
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
    ApplicationListener<ContextRefreshedEvent> rpcResourcesSetupCheck(
            WiredResources resources, PropertiesMapper settings) {
        RpcResourcesProperties.Slots slots = settings.properties().slots();
        Advisor advisor = Spi.of(resources.get()).advice();
        advisor.wiring().notePropagation(StringUtils.hasLength(slots.propagatePriority()), slots.propagateExcept());
        return event -> advisor.checkSetup();
    }

    @Bean
    GracefulClose rpcResourcesGracefulClose(
            WiredResources resources, PropertiesMapper settings, ApplicationContext context) {
        return new GracefulClose(
                () -> resources.close(settings.properties().executor().shutdownGracePeriod()), context);
    }
}
