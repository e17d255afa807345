package io.github.rpcresources.stacks.aot;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.stacks.Boot4StartupContract;
import org.junit.jupiter.api.Test;
import org.springframework.aot.AotDetector;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

class AheadOfTimeTest extends Boot4StartupContract {
    @Override
    protected ConfigurableApplicationContext startApp() {
        return new SpringApplicationBuilder(AotApplication.class)
                .main(AotApplication.class)
                .run();
    }

    @Test
    void aTaskGroupIsABeanInTheGeneratedContext() {
        assertThat(AotDetector.useGeneratedArtifacts()).isTrue();
        assertThat(context().getBean("chores")).isSameAs(resources().executor().group("chores"));
    }
}
