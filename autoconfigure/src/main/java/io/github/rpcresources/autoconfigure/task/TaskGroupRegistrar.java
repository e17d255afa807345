package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.autoconfigure.internal.PropertyNames;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.util.ClassUtils;

/**
 * Defines the groups' beans once all others are defined, so that a clash of names is always seen.
 *
 * <p>They are not default candidates. Otherwise one would be injected wherever the app asks for any {@code Executor}.
 */
final class TaskGroupRegistrar implements BeanDefinitionRegistryPostProcessor, BeanFactoryInitializationAotProcessor {
    private static final Log log = LogFactory.getLog(TaskGroupsAutoConfiguration.class);

    /** Spring 6.2, which came with Boot 3.4, has them. Before that a bean is a candidate for every injection or for none. */
    private static final boolean HAS_DEFAULT_CANDIDATES =
            ClassUtils.hasMethod(RootBeanDefinition.class, "setDefaultCandidate", boolean.class);

    private static final String SECOND_EXECUTOR = "rpcResourcesUnusedTaskExecutor";

    private final List<String> names;

    TaskGroupRegistrar(List<String> names) {
        this.names = names;
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        for (String name : names) {
            if (registry.isBeanNameInUse(name)) {
                throw new InvalidConfigurationPropertyValueException(
                        PropertyNames.nameOf("executor.groups." + name).toString(),
                        name,
                        "A task group is a bean of its name, and the app already has a bean called '" + name
                                + "'. Rename the group, for example to " + name + "-tasks");
            }
            registry.registerBeanDefinition(name, definition(name));
        }
        if (names.size() == 1) {
            // Plain @Async takes an app's only TaskExecutor, candidate or not. It passes over two, as it does over
            // none.
            registry.registerBeanDefinition(
                    SECOND_EXECUTOR, byNameOnly(new RootBeanDefinition(SyncTaskExecutor.class)));
        }
        if (!HAS_DEFAULT_CANDIDATES && !names.isEmpty()) {
            log.info("Injecting a task group with @Qualifier needs Spring Boot 3.4."
                    + " On this version, name it in @Async or @Resource");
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
        definition.setTargetType(TaskGroupBean.class);
        definition
                .getConstructorArgumentValues()
                .addIndexedArgumentValue(0, new RuntimeBeanReference(WiredResources.class));
        definition.getConstructorArgumentValues().addIndexedArgumentValue(1, name);
        // The executor shuts its groups down together. Spring would otherwise infer a shutdown for each.
        definition.setDestroyMethodName("");
        return byNameOnly(definition);
    }

    private static RootBeanDefinition byNameOnly(RootBeanDefinition definition) {
        if (HAS_DEFAULT_CANDIDATES) {
            definition.setDefaultCandidate(false);
            definition.setFallback(true); // The first releases of Spring 6.2 go only by this in getBean.
        } else {
            definition.setAutowireCandidate(false);
        }
        return definition;
    }

    static TaskGroupBean group(WiredResources resources, String name) {
        return new TaskGroupBean(resources.get().executor().group(name));
    }
}
