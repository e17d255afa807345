package io.github.rpcresources.autoconfigure.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.slots.internal.Workload;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.server.PathContainer;

class HandlerWorkloadsTest {
    private final RpcResources resources = RpcResources.builder().build();
    private final HandlerWorkloads workloads = new HandlerWorkloads(
            Engine.of(resources).pools().server(), Engine.of(resources).routes()::get);

    @AfterEach
    void close() {
        resources.close();
    }

    private Workload find(String method, String path) {
        return workloads.find(method, PathContainer.parsePath(path)).workload();
    }

    @Test
    void requestsOfOneMappingShareAProfileAndOthersDoNot() {
        List.of("/**", "/orders/{id}", "/orders/export").forEach(pattern -> workloads.learn("GET", pattern));
        workloads.learn("PUT", "/orders/{id}");

        assertThat(find("GET", "/orders/1")).isSameAs(find("GET", "/orders/2"));
        assertThat(List.of(
                        find("GET", "/orders/1"),
                        find("PUT", "/orders/1"),
                        find("GET", "/orders/export"),
                        find("GET", "/logo.png"),
                        find("POST", "/unknown")))
                .doesNotHaveDuplicates();
    }

    @Test
    void inventedMethodsAndMappingsPastTheCapShareOneProfile() {
        workloads.learn("INVENTED", "/orders");
        IntStream.range(0, HandlerWorkloads.MAX_MAPPINGS).forEach(i -> workloads.learn("GET", "/page" + i));
        workloads.learn("GET", "/late");

        assertThat(find("GET", "/late")).isSameAs(find("INVENTED", "/orders")).isNotSameAs(find("GET", "/page0"));
    }
}
