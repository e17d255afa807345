package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.settings.Settings;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Matches if one of our switches is on, or if it is off. Boot's own condition takes anything but {@code true} for off, so a typo or
 * a stray space would silently remove the feature.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Conditional(ConditionalOnSwitch.Check.class)
public @interface ConditionalOnSwitch {
    /** The switch's key, below our prefix. */
    String value();

    /** The position that matches. */
    boolean on() default true;

    /** Reads the switch as the properties do. */
    final class Check extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            var annotation = metadata.getAnnotations().get(ConditionalOnSwitch.class);
            String key = annotation.getString("value");
            boolean on = (Boolean) new PropertiesReader(context.getEnvironment()).read(Settings.key(key));
            return new ConditionOutcome(on == annotation.getBoolean("on"), PropertyNames.nameOf(key) + " is " + on);
        }
    }
}
