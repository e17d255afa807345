package io.github.rpcresources.autoconfigure.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

class GrpcResourcesAutoConfigurationPropagationTest {
    private static final String PRIORITY = "rpc-resources.slots.propagate-priority";
    private static final String EXCEPT = "rpc-resources.slots.propagate-except";

    private final ApplicationContextRunner app = Apps.with(GrpcResourcesAutoConfiguration.class);

    private final Logger logger = Logger.getLogger(RpcResources.class.getName());
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final StreamHandler handler = new StreamHandler(log, new SimpleFormatter());

    @BeforeEach
    void captureTheLog() {
        logger.addHandler(handler);
    }

    @AfterEach
    void releaseTheLog() {
        logger.removeHandler(handler);
    }

    private String logged() {
        handler.flush();
        return log.toString(StandardCharsets.UTF_8);
    }

    private static List<Advice> advice(ApplicationContext context) {
        return context.getBean(RpcResources.class).snapshot().advice();
    }

    @ParameterizedTest
    @ValueSource(strings = {"io.grpc", "org.springframework.grpc.client"})
    void appWithNoClientIsToldThatNothingIsSent(String absent) {
        app.withClassLoader(new FilteredClassLoader(absent))
                .withPropertyValues(PRIORITY + "=x-priority")
                .run(context -> assertThat(advice(context)).map(Advice::subject).containsExactly(PRIORITY));

        assertThat(logged()).containsOnlyOnce("no channel has been wired");
    }

    @Test
    void exceptionsWithNoHeaderAreSaidToHaveNoEffect() {
        app.withPropertyValues(EXCEPT + "=partner", PRIORITY + "=")
                .run(context -> assertThat(advice(context)).map(Advice::subject).containsExactly(EXCEPT));

        assertThat(logged()).contains(EXCEPT + " has no effect");
    }

    @ParameterizedTest
    @CsvSource({"true,not a switch", "grpc-timeout,reserved", "x:priority,cannot name"})
    void badHeaderStopsStartupWithItsCause(String header, String cause) {
        app.withPropertyValues(PRIORITY + "=" + header)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContainingAll(PRIORITY, cause));
    }

    @Test
    void exceptionsMayBeAListOrOneLine() {
        for (ApplicationContextRunner written : List.of(
                app.withPropertyValues(EXCEPT + "[0]=partner", EXCEPT + "[1]=billing"),
                app.withPropertyValues(EXCEPT + "=partner, billing"))) {
            written.run(context -> assertThat(
                            context.getBean(Settings.class).general().get(StarterKeys.PROPAGATE_EXCEPT))
                    .containsExactly("partner", "billing"));
        }
    }

    @Test
    void applicationNameThatCannotBeResolvedDoesNotStopStartup() {
        app.withPropertyValues(
                        "spring.application.name=${no.such.key}", "rpc-resources.slots.priority-header=x-priority")
                .run(context -> assertThat(context).hasSingleBean(GrpcResources.class));
    }
}
