package io.github.rpcresources.stacks.boot32;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.metrics.RpcResourcesMetrics;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.SpringStackContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import jakarta.annotation.Resource;
import java.util.concurrent.Executor;
import net.devh.boot.grpc.client.inject.GrpcClient;
import net.devh.boot.grpc.server.interceptor.GrpcGlobalServerInterceptor;
import net.devh.boot.grpc.server.service.GrpcService;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Configuration;

class Boot32Test extends SpringStackContract {
    Boot32Test() {
        super(App.class, "net.devh");
    }

    @Override
    protected String reflectionVersion() {
        return "v1alpha";
    }

    @Override
    protected Channel channel() {
        return context().getBean(App.class).channel;
    }

    /** Micrometer 1.12 has the older Prometheus client, so it gets summaries as other registries do. */
    @Test
    @Override
    protected void scrapeHasOurHistogramsWithCommonTagsBesideTheJvmMeters() throws Exception {
        assertThat(get("/actuator/prometheus").body())
                .contains("rpc_resources_slots_depth_count_total{pool=\"grpc\",region=\"north\",}")
                .contains("rpc_resources_slots_depth_percentile{phi=\"0.99\",pool=\"grpc\",region=\"north\",}")
                .contains("rpc_resources_method_cpu_seconds_total{", "jvm_memory_used_bytes");
    }

    @Test
    void everyTaskGroupHasItsSummariesInPrometheus() {
        var prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try (RpcResources two = RpcResources.builder()
                .executor(executor -> executor.group("first", group -> {}).group("second", group -> {}))
                .build()) {
            new RpcResourcesMetrics(two).bindTo(prometheus);

            assertThat(prometheus.scrape())
                    .contains("rpc_resources_executor_depth_count_total{group=\"first\"")
                    .contains("rpc_resources_executor_depth_count_total{group=\"second\"");
        }
    }

    @Test
    void taskGroupIsInjectedByNameAndNeverByTypeAlone() {
        assertThat(context().getBean(App.class).chores.name()).isEqualTo("chores");
        assertThat(context().getBean(Executor.class)).isSameAs(context().getBean("applicationTaskExecutor"));
    }

    /** This Boot has no admin endpoint, and opening it names the version that does. */
    @Test
    @Override
    protected void adminEndpointOverridesASettingAndTakesAProfile() throws Exception {
        assertThat(get("/actuator/rpcresourcesadmin/settings").statusCode()).isEqualTo(404);
        assertThat(resources().snapshot().advice().toString()).contains("admin endpoint needs Spring Boot 3.4");
    }

    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class App {
        @GrpcClient("work")
        Channel channel;

        @Resource(name = "chores")
        TaskGroup chores;

        @GrpcService
        WorkService work() {
            return new WorkService();
        }

        @GrpcGlobalServerInterceptor
        Authentication authentication() {
            return new Authentication();
        }
    }
}
