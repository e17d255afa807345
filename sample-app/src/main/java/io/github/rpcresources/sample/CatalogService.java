package io.github.rpcresources.sample;

import io.github.rpcresources.sample.api.CatalogGrpc;
import io.github.rpcresources.sample.api.ExportRequest;
import io.github.rpcresources.sample.api.ImportSummary;
import io.github.rpcresources.sample.api.ListPricesRequest;
import io.github.rpcresources.sample.api.Prefix;
import io.github.rpcresources.sample.api.Price;
import io.github.rpcresources.sample.api.Product;
import io.github.rpcresources.sample.api.SearchRequest;
import io.github.rpcresources.sample.api.SearchResult;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.List;
import net.devh.boot.grpc.server.service.GrpcService;

/** A call that is heavy on CPU, and streams of each kind. None of them knows that it is being batched. */
@GrpcService
class CatalogService extends CatalogGrpc.CatalogImplBase {
    private static final int MAX_QUERY_LENGTH = 100;

    private final Products products;
    private final Sitemap sitemap;

    CatalogService(Products products, Sitemap sitemap) {
        this.products = products;
        this.sitemap = sitemap;
    }

    @Override
    public void search(SearchRequest request, StreamObserver<SearchResult> reply) {
        if (request.getQuery().length() > MAX_QUERY_LENGTH) {
            reply.onError(Status.INVALID_ARGUMENT
                    .withDescription("A query may have " + MAX_QUERY_LENGTH + " characters")
                    .asException());
            return;
        }
        reply.onNext(result(Spelling.nearest(request.getQuery(), products.names())));
        reply.onCompleted();
    }

    @Override
    public void listPrices(ListPricesRequest request, StreamObserver<Price> reply) {
        var call = (ServerCallStreamObserver<Price>) reply;
        call.setOnCancelHandler(() -> {});
        call.setOnReadyHandler(new PriceList(call));
    }

    /** It never asks whether its client keeps up. With {@code streams.backpressure}, {@code onNext} waits for that. */
    @Override
    public void export(ExportRequest request, StreamObserver<Product> reply) {
        for (int id = 0; id < products.count(); id++) {
            reply.onNext(Product.newBuilder()
                    .setId(id)
                    .setName(products.names().get(id))
                    .setDescription(products.description(id))
                    .build());
        }
        reply.onCompleted();
    }

    @Override
    public StreamObserver<Price> importPrices(StreamObserver<ImportSummary> reply) {
        return new PriceImport(reply);
    }

    @Override
    public StreamObserver<Prefix> suggest(StreamObserver<SearchResult> reply) {
        return new Suggestions(reply);
    }

    private static SearchResult result(List<String> names) {
        return SearchResult.newBuilder().addAllNames(names).build();
    }

    /** Sends prices for as long as the client keeps up. */
    private final class PriceList implements Runnable {
        private final ServerCallStreamObserver<Price> call;
        private int next;

        PriceList(ServerCallStreamObserver<Price> call) {
            this.call = call;
        }

        @Override
        public void run() {
            while (next < products.count() && call.isReady()) {
                call.onNext(Price.newBuilder()
                        .setProductId(next)
                        .setCents(products.cents(next))
                        .build());
                if (++next == products.count()) {
                    call.onCompleted();
                }
            }
        }
    }

    /** Applies prices as they come, skipping those that make no sense. */
    private final class PriceImport implements StreamObserver<Price> {
        private final StreamObserver<ImportSummary> reply;
        private int imported;

        PriceImport(StreamObserver<ImportSummary> reply) {
            this.reply = reply;
        }

        @Override
        public void onNext(Price price) {
            if (products.has(price.getProductId()) && price.getCents() > 0) {
                products.setCents(price.getProductId(), price.getCents());
                imported++;
            }
        }

        @Override
        public void onError(Throwable cancelled) {}

        @Override
        public void onCompleted() {
            sitemap.rebuild();
            reply.onNext(ImportSummary.newBuilder().setImported(imported).build());
            reply.onCompleted();
        }
    }

    private final class Suggestions implements StreamObserver<Prefix> {
        private final StreamObserver<SearchResult> reply;

        Suggestions(StreamObserver<SearchResult> reply) {
            this.reply = reply;
        }

        @Override
        public void onNext(Prefix prefix) {
            reply.onNext(result(Spelling.startingWith(prefix.getText(), products.names())));
        }

        @Override
        public void onError(Throwable cancelled) {}

        @Override
        public void onCompleted() {
            reply.onCompleted();
        }
    }
}
