package io.github.rpcresources.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.github.rpcresources.sample.api.CartGrpc;
import io.github.rpcresources.sample.api.CatalogGrpc;
import io.github.rpcresources.sample.api.ExportRequest;
import io.github.rpcresources.sample.api.ListPricesRequest;
import io.github.rpcresources.sample.api.Order;
import io.github.rpcresources.sample.api.Product;
import io.github.rpcresources.sample.api.SearchRequest;
import io.github.rpcresources.sample.api.SearchResult;
import io.grpc.Channel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import net.devh.boot.grpc.client.inject.GrpcClient;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.client.TestRestTemplate;
import org.springframework.test.annotation.DirtiesContext;

/** Runs the sample as it ships, except that a busy build machine must not make it shed the calls of a test. */
@DirtiesContext
@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"grpc.server.port=0", "rpc-resources.slots.enforce=false"})
class ShopApplicationTest {
    @Autowired
    private TestRestTemplate http;

    @GrpcClient("shop")
    private Channel channel;

    @Test
    void demoTrafficFillsEverySectionOfTheEndpoint() {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            DocumentContext json = JsonPath.parse(http.getForObject("/actuator/rpcresources", String.class));
            assertThat(names(json, "$.methods[?(@.cpuSeconds > 0)]"))
                    .contains(
                            "shop.v1.Cart/Checkout",
                            "shop.v1.Cart/QuoteShipping",
                            "shop.v1.Cart/Recommend",
                            "shop.v1.Catalog/Search",
                            "shop.v1.Catalog/ListPrices",
                            "shop.v1.Catalog/ImportPrices",
                            "shop.v1.Catalog/Suggest");
            assertThat(names(json, "$.routes[?(@.cpuSeconds > 0)]")).contains("GET /products/{id}");
            assertThat(names(json, "$.cpu.scopes[*]")).contains("load-products");
            assertThat(names(json, "$.cpu.callers[*]")).contains("web");
            assertThat(names(json, "$.slots[?(@.arrivals > 0)]")).containsExactly("grpc", "carrier");
            assertThat(names(json, "$.executor.groups[?(@.completed > 0)]")).containsExactly("sitemap");
            assertThat(names(json, "$.batching.methods[?(@.messages > @.batches)]"))
                    .contains("shop.v1.Catalog/ListPrices", "shop.v1.Catalog/ImportPrices");
        });
    }

    @Test
    void theSlowMethodsAdviceNamesTheLockAndTheJobThatHoldsIt() {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            DocumentContext json = JsonPath.parse(http.getForObject("/actuator/rpcresources", String.class));
            assertThat(json.<List<String>>read("$.advice[?(@.subject == 'shop.v1.Cart/Reserve')].finding"))
                    .anyMatch(finding ->
                            finding.contains("a lock in " + Stock.class.getName() + ", held by Stock.recount"));
            assertThat(names(json, "$.jobs[?(@.time.sleep > 0.5)]")).containsExactly("Stock.recount");
        });
    }

    @Test
    void searchForgivesTypos() {
        SearchResult result = CatalogGrpc.newBlockingStub(channel)
                .search(SearchRequest.newBuilder()
                        .setQuery("blue wallnut chiar smal")
                        .build());

        assertThat(result.getNames(0)).isEqualTo("blue walnut chair small");
    }

    @Test
    void priceListHasEveryProductInOrder() {
        List<Integer> ids = new ArrayList<>();

        CatalogGrpc.newBlockingStub(channel)
                .listPrices(ListPricesRequest.getDefaultInstance())
                .forEachRemaining(price -> ids.add(price.getProductId()));

        assertThat(ids).isEqualTo(IntStream.range(0, 5000).boxed().toList());
    }

    @Test
    void theExportWaitsForAClientThatPausesAndThenHasEveryProductInOrder() {
        Iterator<Product> export = CatalogGrpc.newBlockingStub(channel).export(ExportRequest.getDefaultInstance());

        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            DocumentContext json = JsonPath.parse(http.getForObject("/actuator/rpcresources", String.class));
            assertThat(names(json, "$.methods[?(@.stalledStreams > 0 && @.unsentBytes < 1000000)]"))
                    .containsExactly("shop.v1.Catalog/Export");
            assertThat(json.<Integer>read("$.streams.held")).isPositive();
        });

        assertThat(export)
                .toIterable()
                .map(Product::getId)
                .isEqualTo(IntStream.range(0, 5000).boxed().toList());
    }

    @Test
    void checkoutNamesAnUnknownProduct() {
        assertThatThrownBy(() -> CartGrpc.newBlockingStub(channel)
                        .checkout(Order.newBuilder().addProductIds(-1).build()))
                .hasMessage("NOT_FOUND: There is no product -1");
    }

    private static List<String> names(DocumentContext json, String rows) {
        return json.read(rows + ".name");
    }
}
