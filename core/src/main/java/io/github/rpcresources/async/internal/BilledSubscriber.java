package io.github.rpcresources.async.internal;

import io.github.rpcresources.cpu.internal.Bill;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.Scannable;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Passes each signal on, on the bill of the call that subscribed. With no such call, or once it is no longer followed, the
 * signal is nobody's, and not that of whichever call happens to cause it.
 *
 * <p>It passes fusion through, since a queue of its own downstream would change how much a source may send.
 */
public final class BilledSubscriber<T> implements CoreSubscriber<T>, Fuseable.QueueSubscription<T>, Scannable {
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

    private boolean isFollowed() {
        return !bill.isNobodys() && !(shared ? bill.hasEnded() : bill.isLongOver());
    }

    private void signal(Runnable signal) {
        if (isFollowed()) {
            bill.run(signal);
        } else {
            bill.runForNobody(signal);
        }
    }

    /** For what may set the source to work on this thread, which keeps the thread's own bill if there is no other. */
    private void drive(Runnable action) {
        if (isFollowed()) {
            bill.run(action);
        } else {
            action.run();
        }
    }

    @Override
    public Context currentContext() {
        return actual.currentContext();
    }

    @Override
    public void onSubscribe(Subscription source) {
        subscription = source;
        drive(() -> actual.onSubscribe(this));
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
            drive(() -> subscription.request(count));
        }
    }

    @Override
    public void cancel() {
        subscription.cancel();
    }

    @Override
    public int requestFusion(int mode) {
        return subscription instanceof Fuseable.QueueSubscription<?> queue ? queue.requestFusion(mode) : Fuseable.NONE;
    }

    @Override
    @SuppressWarnings("unchecked") // A source queues the items that it publishes.
    public @Nullable T poll() {
        return subscription instanceof Fuseable.QueueSubscription<?> queue ? (T) queue.poll() : null;
    }

    @Override
    public int size() {
        return subscription instanceof Fuseable.QueueSubscription<?> queue ? queue.size() : 0;
    }

    @Override
    public boolean isEmpty() {
        return !(subscription instanceof Fuseable.QueueSubscription<?> queue) || queue.isEmpty();
    }

    @Override
    public void clear() {
        if (subscription instanceof Fuseable.QueueSubscription<?> queue) {
            queue.clear();
        }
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
