package io.github.rpcresources.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Starts small apps for tests. */
public final class Apps {
    private Apps() {}

    /** Returns a runner with the engine's auto-configuration and the given ones. */
    public static ApplicationContextRunner with(Class<?>... autoConfigurations) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(RpcResourcesAutoConfiguration.class))
                .withConfiguration(AutoConfigurations.of(autoConfigurations));
    }
}
