package io.github.rpcresources.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.sample.api.CatalogGrpc;
import io.github.rpcresources.sample.api.SearchRequest;
import io.github.rpcresources.test.Costs;
import io.grpc.Channel;
import java.time.Duration;
import net.devh.boot.grpc.client.inject.GrpcClient;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

/** Holds a method to a budget. The demo traffic is off, or its calls would count too. */
@DirtiesContext
@SpringBootTest(properties = {"grpc.server.port=0", "rpc-resources.slots.enforce=false", "sample.demo-traffic=false"})
class BudgetTest {
    @Autowired
    private RpcResources resources;

    @GrpcClient("shop")
    private Channel channel;

    private void search() {
        var unused = CatalogGrpc.newBlockingStub(channel)
                .search(SearchRequest.newBuilder()
                        .setQuery("blue wallnut chiar")
                        .build());
    }

    @Test
    void aSearchStaysWithinItsBudget() {
        search(); // The first call loads classes.

        Costs costs = Costs.measure(resources, this::search);

        assertThat(costs.of("shop.v1.Catalog/Search"))
                .hadCalls(1)
                .hadNoRefusals()
                .usedCpuAtMost(Duration.ofSeconds(1))
                .allocatedAtMost(50_000_000);
    }
}
