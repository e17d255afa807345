package io.github.rpcresources.async.internal;

import io.github.rpcresources.cpu.internal.Bill;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Passes each signal on, on the bill of the call that subscribed, until that call is no longer to be followed. */
public final class BilledSubscriber<T> implements CoreSubscriber<T>, Subscription, Scannable {
    private final CoreSubscriber<? super T> actual;
    private final Bill bill;
    private final boolean shared;
    private Subscription subscription = Operators.emptySubscription();

    /** Demand is billed too, unless the source is {@code shared}. */
    public BilledSubscriber(CoreSubscriber<? super T> actual, Bill bill, boolean shared) {
        this.actual = actual;
        this.bill = bill;
        this.shared = shared;
    }

    private void signal(Runnable signal) {
        if (shared && bill.hasEnded()) {
            signal.run();
        } else {
            bill.follow(signal);
        }
    }

    @Override
    public Context currentContext() {
        return actual.currentContext();
    }

    @Override
    public void onSubscribe(Subscription source) {
        subscription = source;
        signal(() -> actual.onSubscribe(this));
    }

    @Override
    public void onNext(T item) {
        signal(() -> actual.onNext(item));
    }

    @Override
    public void onError(Throwable failure) {
        signal(() -> actual.onError(failure));
    }

    @Override
    public void onComplete() {
        signal(actual::onComplete);
    }

    @Override
    public void request(long count) {
        if (shared) {
            bill.runForNobody(() -> subscription.request(count));
        } else {
            signal(() -> subscription.request(count));
        }
    }

    @Override
    public void cancel() {
        subscription.cancel();
    }

    @Override
    @SuppressWarnings("rawtypes") // As Reactor declares it.
    public @Nullable Object scanUnsafe(Attr key) {
        if (key == Attr.PARENT) {
            return subscription;
        }
        return key == Attr.ACTUAL ? actual : null;
    }
}
