package io.github.rpcresources.autoconfigure.grpc;

import static java.util.Objects.requireNonNull;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches if one bean has the type and is not primary, so that a primary wrapper around it can break nothing. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Conditional(ConditionalOnSoleBean.Check.class)
@interface ConditionalOnSoleBean {
    Class<?> value();

    /** Looks at definitions only, and makes no bean. */
    final class Check implements ConfigurationCondition {
        @Override
        public ConfigurationPhase getConfigurationPhase() {
            return ConfigurationPhase.REGISTER_BEAN;
        }

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            ConfigurableListableBeanFactory beans = requireNonNull(context.getBeanFactory());
            Class<?> type =
                    metadata.getAnnotations().get(ConditionalOnSoleBean.class).getClass("value");
            String[] names = beans.getBeanNamesForType(type, true, false);
            return names.length == 1
                    && !(beans.containsBeanDefinition(names[0])
                            && beans.getBeanDefinition(names[0]).isPrimary());
        }
    }
}
