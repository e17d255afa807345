package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.autoconfigure.internal.PropertiesReader;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.executor.TaskGroup;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/**
 * Defines the groups' beans once all others are defined, so that a clash of names is always seen.
 *
 * <p>They are not default candidates. Otherwise one would be injected wherever the app asks for any {@code Executor}.
 */
final class TaskGroupRegistrar implements BeanDefinitionRegistryPostProcessor, BeanFactoryInitializationAotProcessor {
    private final Set<String> names;

    TaskGroupRegistrar(Set<String> names) {
        this.names = names;
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        for (String name : names) {
            if (registry.isBeanNameInUse(name)) {
                throw new InvalidConfigurationPropertyValueException(
                        PropertiesReader.nameOf("executor.groups." + name).toString(),
                        name,
                        "A task group is a bean of its name, and the app already has a bean called '" + name
                                + "'. Rename the group, for example to " + name + "-tasks");
            }
            registry.registerBeanDefinition(name, definition(name));
        }
    }

    /** Being such a processor keeps this bean out of generated code, which defines the groups' beans itself. */
    @Override
    public @Nullable BeanFactoryInitializationAotContribution processAheadOfTime(
            ConfigurableListableBeanFactory beans) {
        return null;
    }

    private static RootBeanDefinition definition(String name) {
        var definition = new RootBeanDefinition(TaskGroupRegistrar.class);
        definition.setFactoryMethodName("group");
        definition.setTargetType(TaskGroup.class);
        definition
                .getConstructorArgumentValues()
                .addIndexedArgumentValue(0, new RuntimeBeanReference(WiredResources.class));
        definition.getConstructorArgumentValues().addIndexedArgumentValue(1, name);
        definition.setDefaultCandidate(false);
        // The executor shuts its groups down together. Spring would otherwise infer a shutdown for each.
        definition.setDestroyMethodName("");
        return definition;
    }

    static TaskGroup group(WiredResources resources, String name) {
        return resources.get().executor().group(name);
    }
}
