package io.github.rpcresources.autoconfigure.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.spi.Spi;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Covers {@link StartupLineAutoConfiguration} and {@link WiringSummary}. */
class StartupLineTest {
    private final ApplicationContextRunner app = Apps.with(StartupLineAutoConfiguration.class);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a=b                                                         | http://localhost:8080/ops/rpcresources
            server.servlet.context-path=/shop/ spring.mvc.servlet.path=/v1 | http://localhost:8080/shop/v1/ops/rpcresources
            spring.webflux.base-path=shop server.address=::1            | http://[::1]:8080/shop/ops/rpcresources
            server.ssl.bundle=web                                       | https://localhost:8080/ops/rpcresources
            local.management.port=81 server.servlet.context-path=/shop management.server.base-path=/m | http://localhost:81/m/ops/rpcresources
            local.management.port=81 server.ssl.bundle=web management.server.ssl.enabled=false | http://localhost:81/ops/rpcresources
            """)
    void givesTheUrl(String properties, String url) {
        app.withBean(PathMappedEndpoints.class, Exposed::new)
                .withPropertyValues("local.server.port=8080")
                .withPropertyValues(properties.split(" "))
                .run(context ->
                        assertThat(context.getBean(StartupLine.class).text()).endsWith(" " + url));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a=b                                                | add rpcresources to management.endpoints.web.exposure.include
            management.endpoints.web.exposure.exclude=env,*    | out of management.endpoints.web.exposure.exclude
            management.endpoint.rpcresources.access=none       | management.endpoint.rpcresources.access=read-only
            management.endpoints.access.default=none           | management.endpoint.rpcresources.access=read-only
            management.endpoints.access.max-permitted=none     | max-permitted=read-only
            management.server.port=-1                          | management.server.port
            local.server.port=                                 | spring-boot-starter-web
            """)
    void namesWhatIsMissing(String property, String remedy) {
        app.withPropertyValues("local.server.port=8080")
                .withPropertyValues(property)
                .run(context ->
                        assertThat(context.getBean(StartupLine.class).text()).contains(remedy));
    }

    @Test
    void namesActuatorIfItIsMissing() {
        app.withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .run(context ->
                        assertThat(context.getBean(StartupLine.class).text()).contains("spring-boot-starter-actuator"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            enabled=true                                               | It changes no traffic.
            slots.fair-share=true slots.pace-streams=true              | It changes no traffic.
            cpu.enabled=false                                          | CPU is not measured. It changes no traffic.
            streams.backpressure=true                                  | Switched on: backpressure.
            slots.limit=4 slots.fair-share=true slots.pace-streams=true | Switched on: slot limit 4, fair shares, paced streams.
            methods.a.match=a.B/C methods.a.limit=1 methods.a.timeout=1s | Switched on: method limits, budgets.
            slots.limit=adaptive slots.enforce=false batching.enabled=true | Switched on: a dry run (adaptive slot limit), call batching, stream batching. But no server or channel has been given GrpcResources.batchingExecutor() so far.
            batching.enabled=true batching.calls=false                 | Switched on: stream batching.
            executor.groups.a.priority=low                             | Switched on: 1 task group.
            """)
    void namesTheStackItsMethodsAndTheFeaturesThatAct(String properties, String features) {
        app.withPropertyValues(("rpc-resources." + properties.replace(" ", " rpc-resources.")).split(" "))
                .run(context -> {
                    Spi.of(context.getBean(RpcResources.class)).wiring().noteGrpcStack("net.devh");
                    Stream.of("a.B/C", "a.B/D", "grpc.health.v1.Health/Check")
                            .forEach(name -> Spi.of(context.getBean(RpcResources.class))
                                    .calls()
                                    .method(name, "unary"));

                    assertThat(context.getBean(StartupLine.class).text())
                            .startsWith("rpc-resources is measuring 2 gRPC methods on net.devh. " + features + " Its");
                });
    }

    @Test
    void raisesNoDoubtAboutBatchingInAnAppThatOnlyMakesCalls() {
        app.withPropertyValues("rpc-resources.batching.calls=true")
                .run(context -> assertThat(context.getBean(StartupLine.class).text())
                        .contains("Switched on: call batching. Its"));
    }

    @Test
    void claimsNeitherGrpcNorALimitWhenNothingIsWired() {
        app.withPropertyValues("rpc-resources.slots.limit=4")
                .run(context -> assertThat(context.getBean(StartupLine.class).text())
                        .startsWith("rpc-resources is measuring the process, and has wired no gRPC server."
                                + " It changes no traffic."));
    }

    private static final class Exposed extends PathMappedEndpoints {
        Exposed() {
            super("/ops", List.of());
        }

        @Override
        public String getPath(EndpointId id) {
            return "/ops/" + id;
        }
    }
}
