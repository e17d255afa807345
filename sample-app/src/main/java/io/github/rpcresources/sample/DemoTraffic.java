package io.github.rpcresources.sample;

import io.github.rpcresources.sample.api.CartGrpc;
import io.github.rpcresources.sample.api.CatalogGrpc;
import io.github.rpcresources.sample.api.ExportRequest;
import io.github.rpcresources.sample.api.ListPricesRequest;
import io.github.rpcresources.sample.api.Order;
import io.github.rpcresources.sample.api.Prefix;
import io.github.rpcresources.sample.api.Price;
import io.github.rpcresources.sample.api.Product;
import io.github.rpcresources.sample.api.SearchRequest;
import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.stub.AbstractStub;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import net.devh.boot.grpc.client.inject.GrpcClient;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Calls the shop over loopback at a modest rate, with a flood now and then, so that there is something to look at. */
@Component
@EnableScheduling
@ConditionalOnBooleanProperty("sample.demo-traffic")
class DemoTraffic {
    private static final Log log = LogFactory.getLog(DemoTraffic.class);
    private static final Metadata.Key<String> TENANT = Metadata.Key.of("x-tenant", Metadata.ASCII_STRING_MARSHALLER);
    private static final List<String> TENANTS = List.of("web", "web", "web", "mobile", "mobile", "partner");
    private static final List<String> QUERIES = List.of("blue wallnut chiar", "stel lamp larg", "ivory ceramik bowl");

    private static final long FLOOD_SECONDS = 12;
    private static final long CALM_SECONDS = 15;
    private static final long CYCLE_SECONDS = 90;

    private final long startNanos = System.nanoTime();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Environment environment;
    private final Products products;

    @GrpcClient("shop")
    @SuppressWarnings("NullAway.Init")
    private Channel channel;

    DemoTraffic(Products products, Environment environment) {
        this.environment = environment;
        this.products = products;
    }

    @Scheduled(fixedDelay = 50)
    void checkout() {
        asCustomer(CartGrpc.newStub(channel)).checkout(order(), new Ignore<>());
    }

    /** A burst, so that the carrier's pool has a queue now and then. */
    @Scheduled(fixedDelay = 500)
    void quoteShipping() {
        for (int i = random(4); i >= 0; i--) {
            asCustomer(CartGrpc.newStub(channel)).quoteShipping(order(), new Ignore<>());
        }
    }

    @Scheduled(fixedDelay = 250)
    void reserve() {
        asCustomer(CartGrpc.newStub(channel)).reserve(order(), new Ignore<>());
    }

    @Scheduled(fixedDelay = 200)
    void search() {
        catalog().search(query(), new Ignore<>());
    }

    /** One caller asks for far more than the shop can do, and has little patience. Fair shares keep the others served. */
    @Scheduled(fixedDelay = 20)
    void scrape() {
        long second = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos) % CYCLE_SECONDS;
        if (second >= CALM_SECONDS && second < CALM_SECONDS + FLOOD_SECONDS) {
            for (int i = 0; i < 6; i++) {
                as("scraper", CatalogGrpc.newStub(channel))
                        .withDeadlineAfter(500, TimeUnit.MILLISECONDS)
                        .search(query(), new Ignore<>());
            }
        }
    }

    @Scheduled(fixedDelay = 400)
    void recommend() {
        asCustomer(CartGrpc.newStub(channel)).recommend(order(), new Ignore<>());
    }

    @Scheduled(fixedDelay = 300)
    void browse() {
        String port = environment.getProperty("local.server.port");
        if (port != null) {
            HttpRequest request = HttpRequest.newBuilder(
                            URI.create("http://127.0.0.1:" + port + "/products/" + random(products.count())))
                    .header(TENANT.name(), "web")
                    .timeout(Duration.ofSeconds(5))
                    .build();
            var unused = http.sendAsync(request, BodyHandlers.discarding());
        }
    }

    @Scheduled(fixedDelay = 1000)
    void listPrices() {
        catalog().listPrices(ListPricesRequest.getDefaultInstance(), new Ignore<>());
    }

    /** A partner that reads more slowly than the export is written. */
    @Scheduled(fixedDelay = 20_000)
    void export() {
        as("partner", CatalogGrpc.newStub(channel))
                .withDeadlineAfter(19, TimeUnit.SECONDS)
                .export(ExportRequest.getDefaultInstance(), new ReadSlowly());
    }

    @Scheduled(fixedDelay = 3000)
    void importPrices() {
        StreamObserver<Price> upload = catalog().importPrices(new Ignore<>());
        for (int i = 0; i < 500; i++) {
            upload.onNext(Price.newBuilder()
                    .setProductId(random(products.count()))
                    .setCents(500 + random(19_500))
                    .build());
        }
        upload.onCompleted();
    }

    @Scheduled(fixedDelay = 1000)
    void suggest() {
        String name = products.names().get(random(products.count()));
        StreamObserver<Prefix> typing = catalog().suggest(new Ignore<>());
        for (int typed = 1; typed <= name.length(); typed++) {
            typing.onNext(Prefix.newBuilder().setText(name.substring(0, typed)).build());
        }
        typing.onCompleted();
    }

    private CatalogGrpc.CatalogStub catalog() {
        return asCustomer(CatalogGrpc.newStub(channel));
    }

    /** The deadline also bounds how many calls can pile up. */
    private static <S extends AbstractStub<S>> S asCustomer(S stub) {
        return as(TENANTS.get(random(TENANTS.size())), stub).withDeadlineAfter(5, TimeUnit.SECONDS);
    }

    private static <S extends AbstractStub<S>> S as(String tenant, S stub) {
        Metadata headers = new Metadata();
        headers.put(TENANT, tenant);
        return stub.withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    private static SearchRequest query() {
        return SearchRequest.newBuilder()
                .setQuery(QUERIES.get(random(QUERIES.size())))
                .build();
    }

    private Order order() {
        return Order.newBuilder()
                .addProductIds(random(products.count()))
                .addProductIds(random(products.count()))
                .build();
    }

    private static int random(int bound) {
        return ThreadLocalRandom.current().nextInt(bound);
    }

    /** Drops replies. Refusals are part of the show, and the endpoint counts them. */
    private static class Ignore<T> implements StreamObserver<T> {
        @Override
        public void onNext(T reply) {}

        @Override
        public void onError(Throwable error) {
            log.debug("A demo call failed", error);
        }

        @Override
        public void onCompleted() {}
    }

    /** Takes about 500 products a second. */
    private static final class ReadSlowly extends Ignore<Product>
            implements ClientResponseObserver<ExportRequest, Product> {
        private static final int AT_A_TIME = 50;

        @SuppressWarnings("NullAway.Init")
        private ClientCallStreamObserver<ExportRequest> call;

        @Override
        public void beforeStart(ClientCallStreamObserver<ExportRequest> starting) {
            call = starting;
            call.disableAutoRequestWithInitial(AT_A_TIME);
        }

        @Override
        public void onNext(Product product) {
            if ((product.getId() + 1) % AT_A_TIME == 0) {
                CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(() -> call.request(AT_A_TIME));
            }
        }
    }
}
