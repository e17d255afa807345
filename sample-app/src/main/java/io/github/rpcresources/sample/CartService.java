package io.github.rpcresources.sample;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.sample.api.CartGrpc;
import io.github.rpcresources.sample.api.Order;
import io.github.rpcresources.sample.api.Receipt;
import io.github.rpcresources.sample.api.ShippingQuote;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.SlotRefusedException;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import net.devh.boot.grpc.server.service.GrpcService;

/** A cheap call that must always get through, and a slow one that costs next to no CPU. */
@GrpcService
class CartService extends CartGrpc.CartImplBase {
    private static final long CARRIER_MILLIS = 40;

    private final Products products;
    private final SlotPool carrier;

    CartService(Products products, RpcResources resources) {
        this.products = products;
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
}
