package io.github.rpcresources.autoconfigure.compat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.JdkLogBridge;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.http.HttpAccountingAutoConfiguration;
import io.github.rpcresources.autoconfigure.http.HttpAdmissionAutoConfiguration;
import io.github.rpcresources.autoconfigure.metrics.RpcResourcesMetricsAutoConfiguration;
import io.github.rpcresources.autoconfigure.observation.FastObservationsAutoConfiguration;
import io.github.rpcresources.autoconfigure.task.TaskAccountingAutoConfiguration;
import io.grpc.ServerInterceptor;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.OverridingClassLoader;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.filter.ShallowEtagHeaderFilter;

/**
 * Runs an app whose probes look for members that the libraries do not have: those of {@link MicrometerInternals}, {@link
 * MeterFilters}, {@link TaskExecutorFields} and {@link MvcAttributes}.
 */
@ExtendWith({OutputCaptureExtension.class, JdkLogBridge.class})
class FallbacksTest {
    private static final String[] LOSSES = {
        "each streamed message is observed at full cost",
        "Meter filters will not apply",
        "Work on applicationTaskExecutor will not be charged",
        "will keep its slot until it ends"
    };

    @Test
    void theLibrariesUnderTestPassEveryProbe() {
        assertThat(MicrometerInternals.PROBE.failure()).isNull();
        assertThat(MeterFilters.PROBE.failure()).isNull();
        assertThat(TaskExecutorFields.PROBE.failure()).isNull();
        assertThat(MvcAttributes.PROBE.failure()).isNull();
    }

    @Test
    @SuppressWarnings("unchecked") // As App is declared.
    void theAppRunsAndEachLossIsLoggedOnceAndGivenAsAdvice(CapturedOutput output) throws Exception {
        var loader = new MisspellingLoader();
        ClassLoader previous = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            ((Consumer<String[]>) loader.loadClass(App.class.getName())
                            .getConstructor()
                            .newInstance())
                    .accept(LOSSES);
        } finally {
            Thread.currentThread().setContextClassLoader(previous);
        }

        assertThat(output.getAll()).containsOnlyOnce(LOSSES[0]).containsOnlyOnce(LOSSES[1]);
        assertThat(output.getAll()).containsOnlyOnce(LOSSES[2]).containsOnlyOnce(LOSSES[3]);
    }

    public static final class App implements Consumer<String[]> {
        @Override
        public void accept(String[] losses) {
            ServerInterceptor observing = new ObservationGrpcServerInterceptor(ObservationRegistry.create());
            var executor = new ThreadPoolTaskExecutor();
            var meters = new SimpleMeterRegistry();
            var streaming = new MockHttpServletRequest();
            ShallowEtagHeaderFilter.disableContentCaching(streaming);

            new WebApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(
                            RpcResourcesAutoConfiguration.class,
                            FastObservationsAutoConfiguration.class,
                            RpcResourcesMetricsAutoConfiguration.class,
                            TaskAccountingAutoConfiguration.class,
                            HttpAccountingAutoConfiguration.class,
                            HttpAdmissionAutoConfiguration.class))
                    .withPropertyValues("rpc-resources.http.admission=true")
                    .withBean("observing", ServerInterceptor.class, () -> observing)
                    .withBean("applicationTaskExecutor", ThreadPoolTaskExecutor.class, () -> executor)
                    .run(context -> {
                        context.getBean(MeterBinder.class).bindTo(meters);

                        assertThat(context.getBean("observing")).isSameAs(observing);
                        assertThat(executor.submit(() -> 7).get(30, TimeUnit.SECONDS))
                                .isEqualTo(7);
                        assertThat(meters.getMeters()).isNotEmpty();
                        assertThat(MvcAttributes.isStreaming(streaming)).isFalse();
                        assertThat(losses)
                                .allSatisfy(loss -> assertThat(context.getBean(RpcResources.class)
                                                .snapshot()
                                                .advice())
                                        .extracting(Advice::finding)
                                        .filteredOn(finding -> finding.contains(loss))
                                        .hasSize(1));
                    });
        }
    }

    /** Loads this module's classes anew, with other names for the members that they look for. */
    private static final class MisspellingLoader extends OverridingClassLoader {
        private static final Map<String, String> NAMES_OF_ONE_LENGTH = Map.of(
                "lowCardinalityKeyValues", "lowCardinalityKeyValuez",
                "getMappedId", "getMappedIt",
                "decoratedTaskMap", "decoratedTaskMop",
                "STREAMING_ATTRIBUTE", "STREAMING_ATTRIBUTZ");

        MisspellingLoader() {
            super(FallbacksTest.class.getClassLoader());
        }

        @Override
        protected boolean isEligibleForOverriding(String className) {
            return className.startsWith("io.github.rpcresources.autoconfigure.");
        }

        @Override
        protected byte[] transformIfNecessary(String className, byte[] bytes) {
            String text = new String(bytes, ISO_8859_1);
            for (Map.Entry<String, String> name : NAMES_OF_ONE_LENGTH.entrySet()) {
                text = text.replace(name.getKey(), name.getValue());
            }
            return text.getBytes(ISO_8859_1);
        }
    }
}
