package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.settings.Settings;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;

/**
 * Reports a bad setting in Boot's usual form. Boot's own analyzer does so only for a key that is spelt the canonical
 * way, and leaves a stack trace for one in camel case, in an environment variable, or missing.
 */
@Order(0)
final class SettingFailureAnalyzer extends AbstractFailureAnalyzer<InvalidConfigurationPropertyValueException> {
    private final Environment environment;

    SettingFailureAnalyzer(Environment environment) {
        this.environment = environment;
    }

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, InvalidConfigurationPropertyValueException cause) {
        if (!cause.getName().startsWith(Settings.PREFIX + ".")) {
            return null;
        }
        return new FailureAnalysis(
                "Invalid value '" + cause.getValue() + "' for configuration property '" + cause.getName() + "'"
                        + originOf(cause.getName()) + ".",
                cause.getReason(),
                cause);
    }

    private String originOf(String key) {
        return new PropertiesReader(environment)
                .originOf(ConfigurationPropertyName.adapt(key, '.'))
                .map(origin -> ", from " + origin)
                .orElse("");
    }
}
