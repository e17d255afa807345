package io.github.rpcresources.autoconfigure;

import org.slf4j.bridge.SLF4JBridgeHandler;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Starts small apps for tests. */
public final class Apps {
    static {
        // Core logs through the JDK. A real app's logging system takes that over in the same way.
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
    }

    private Apps() {}

    /** Returns a runner with the engine's auto-configuration and the given ones. */
    public static ApplicationContextRunner with(Class<?>... autoConfigurations) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(RpcResourcesAutoConfiguration.class))
                .withConfiguration(AutoConfigurations.of(autoConfigurations));
    }
}
