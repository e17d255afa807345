package io.github.rpcresources.stacks.aot;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.stacks.Boot4StartupContract;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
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
        assertThat(context()
                        .getBean("chores", TaskGroup.class)
                        .submit(() -> Thread.currentThread().getName()))
                .succeedsWithin(Duration.ofSeconds(30))
                .asString()
                .startsWith("rpc-resources-worker");
    }

    @Test
    void anHttpRequestTakesASlotInTheGeneratedContext() throws Exception {
        long before = resources().snapshot().slots().get(0).arrivals();
        URI page = URI.create(
                "http://127.0.0.1:" + context().getEnvironment().getProperty("local.server.port") + "/pages/1");

        HttpClient.newHttpClient().send(HttpRequest.newBuilder(page).build(), HttpResponse.BodyHandlers.discarding());

        assertThat(resources().snapshot().slots().get(0).arrivals()).isEqualTo(before + 1);
    }
}
