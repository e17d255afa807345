package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.stacks.Boot4App;
import io.github.rpcresources.stacks.Boot4StartupContract;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class LazyInitializationTest extends Boot4StartupContract {
    @Override
    protected ConfigurableApplicationContext startApp() {
        return Apps.start(
                Boot4App.class,
                "--spring.main.lazy-initialization=true",
                "--spring.config.import=classpath:contract.properties");
    }

    @Test
    void aMistakeStillStopsStartup() {
        assertThatThrownBy(() -> Apps.start(
                        Object.class, "--spring.main.lazy-initialization=true", "--rpc-resources.slots.limit=0"))
                .hasStackTraceContaining("rpc-resources.slots.limit");
    }
}
