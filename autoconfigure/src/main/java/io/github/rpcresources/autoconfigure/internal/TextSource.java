package io.github.rpcresources.autoconfigure.internal;

import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;

/** Properties whose names have been parsed already, so that a look-up is one in a map. */
record TextSource(Map<ConfigurationPropertyName, String> texts) implements IterableConfigurationPropertySource {
    @Override
    public @Nullable ConfigurationProperty getConfigurationProperty(ConfigurationPropertyName name) {
        String text = texts.get(name);
        return text == null ? null : new ConfigurationProperty(name, text, null);
    }

    @Override
    public Stream<ConfigurationPropertyName> stream() {
        return texts.keySet().stream();
    }
}
