package io.github.rpcresources.autoconfigure.internal;

import org.springframework.core.env.Environment;

/** Reads {@code spring.application.name}. */
public final class ApplicationName {
    private ApplicationName() {}

    /** Returns empty text if it is not set. Unlike {@code getProperty}, this does not throw for a placeholder that cannot be resolved. */
    public static String in(Environment environment) {
        return environment.resolvePlaceholders("${spring.application.name:}").strip();
    }
}
