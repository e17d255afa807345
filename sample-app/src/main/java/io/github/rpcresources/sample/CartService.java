package io.github.rpcresources.sample;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.sample.api.CartGrpc;
import io.github.rpcresources.sample.api.Order;
import io.github.rpcresources.sample.api.Receipt;
import io.github.rpcresources.sample.api.Reservation;
import io.github.rpcresources.sample.api.SearchResult;
import io.github.rpcresources.sample.api.ShippingQuote;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.SlotRefusedException;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import net.devh.boot.grpc.server.service.GrpcService;
import org.springframework.beans.factory.DisposableBean;

/** A cheap call that must always get through, two slow ones that cost next to no CPU, and an async one. */
@GrpcService
class CartService extends CartGrpc.CartImplBase implements DisposableBean {
    private static final long CARRIER_MILLIS = 40;

    private final Products products;
    private final Stock stock;
    private final SlotPool carrier;
    private final RpcResources resources;
    private final ExecutorService recommenders = Executors.newFixedThreadPool(2);

    CartService(Products products, Stock stock, RpcResources resources) {
        this.stock = stock;
        this.products = products;
        this.resources = resources;
        // The carrier allows two requests at once. The pool keeps to that, and shows how near to it we run.
        this.carrier = resources.slots().pool("carrier", 2);
    }

    @Override
    public void checkout(Order order, StreamObserver<Receipt> reply) {
        long total = 0;
        for (int id : order.getProductIdsList()) {
            if (!products.has(id)) {
                reply.onError(Status.NOT_FOUND
                        .withDescription("There is no product " + id)
                        .asException());
                return;
            }
            total += products.cents(id);
        }
        reply.onNext(Receipt.newBuilder().setTotalCents(total).build());
        reply.onCompleted();
    }

    @Override
    public void quoteShipping(Order order, StreamObserver<ShippingQuote> reply) {
        try (Slot slot = carrier.acquire(Priority.NORMAL)) {
            Thread.sleep(CARRIER_MILLIS); // Stands in for the carrier's API.
        } catch (SlotRefusedException e) {
            reply.onError(
                    Status.RESOURCE_EXHAUSTED.withDescription(e.getMessage()).asException());
            return;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            reply.onError(
                    Status.UNAVAILABLE.withDescription("The server is stopping").asException());
            return;
        }
        reply.onNext(ShippingQuote.newBuilder()
                .setCents(400 + 50L * order.getProductIdsCount())
                .build());
        reply.onCompleted();
    }

    @Override
    public void recommend(Order order, StreamObserver<SearchResult> reply) {
        if (order.getProductIdsCount() == 0 || !products.has(order.getProductIds(0))) {
            reply.onError(Status.INVALID_ARGUMENT
                    .withDescription("The order must begin with a known product")
                    .asException());
            return;
        }
        String name = products.names().get(order.getProductIds(0));
        // The handle keeps the pool's work on this call's account.
        Executor billed =
                resources.currentCall().map(call -> call.executor(recommenders)).orElse(recommenders);
        var unused = CompletableFuture.supplyAsync(() -> Spelling.nearest(name, products.names()), billed)
                .whenComplete((names, failure) -> {
                    if (failure != null) {
                        reply.onError(failure);
                    } else {
                        reply.onNext(
                                SearchResult.newBuilder().addAllNames(names).build());
                        reply.onCompleted();
                    }
                });
    }

    @Override
    public void reserve(Order order, StreamObserver<Reservation> reply) {
        List<Integer> known =
                order.getProductIdsList().stream().filter(products::has).toList();
        boolean complete = known.size() == order.getProductIdsCount() && stock.reserve(known);
        reply.onNext(Reservation.newBuilder().setComplete(complete).build());
        reply.onCompleted();
    }

    @Override
    public void destroy() {
        recommenders.shutdown();
    }
}
