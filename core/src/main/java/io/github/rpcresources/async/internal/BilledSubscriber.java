package io.github.rpcresources.async.internal;

import io.github.rpcresources.compat.internal.ReactorSources;
import io.github.rpcresources.cpu.internal.DefaultWorkContext;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.Scannable;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Passes each signal on, on the account of the call that subscribed. With no such call, or once it is no longer followed, the
 * signal is nobody's, and not that of whichever call happens to cause it.
 *
 * <p>It passes fusion through, since a queue of its own downstream would change how much a source may send.
 *
 * <p>Each method calls the next subscriber itself where the thread is on the right account, and so takes one frame of stack.
 */
public final class BilledSubscriber<T> implements CoreSubscriber<T>, Fuseable.QueueSubscription<T>, Scannable {
    /** How many of these a signal may pass through at close intervals. Past that, they are {@link #NEAR} steps apart. */
    private static final int MAX_NESTING = 16;

    private static final int NEAR = 24;

    private final CoreSubscriber<? super T> actual;
    private final DefaultWorkContext workContext;
    private final boolean shared;
    private final int nesting;
    private Subscription subscription = Operators.emptySubscription();

    /** Demand is billed too, unless the source is {@code shared}. */
    public BilledSubscriber(CoreSubscriber<? super T> actual, DefaultWorkContext workContext, boolean shared) {
        this.actual = actual;
        this.workContext = workContext;
        this.shared = shared;
        this.nesting = nestingBefore(actual);
    }

    /** One that is near the next adds to its count. One that is a little farther only keeps it. */
    private static int nestingBefore(Object downstream) {
        Object next = downstream;
        for (int step = 0; step < 2 * NEAR; step++) {
            if (next instanceof BilledSubscriber<?> billed) {
                return step < NEAR ? billed.nesting + 1 : billed.nesting;
            }
            if (!(next instanceof Scannable subscriber) || !ReactorSources.isReactors(next.getClass())) {
                break;
            }
            next = subscriber.scanUnsafe(Attr.ACTUAL);
        }
        return 1;
    }

    /** A chain that recurses over many threads takes little stack until its result comes back through every level at once. */
    boolean isNestedTooDeeply() {
        return nesting > MAX_NESTING;
    }

    private boolean isFollowed() {
        return !workContext.isNobodys() && !(shared ? workContext.hasEnded() : workContext.isLongOver());
    }

    private boolean maySignalHere() {
        return isFollowed() ? workContext.isCurrent() : workContext.isNobodyCurrent();
    }

    /** What may set the source to work on this thread keeps the thread's own bill if there is no other. */
    private boolean mayDriveHere() {
        return !isFollowed() || workContext.isCurrent();
    }

    private void changeContexts(boolean toTheCalls, Runnable action) {
        int[] frames = AddedFrames.add(AddedFrames.TO_CHANGE_ACCOUNTS);
        try {
            if (toTheCalls) {
                workContext.run(action);
            } else {
                workContext.runForNobody(action);
            }
        } finally {
            frames[0] -= AddedFrames.TO_CHANGE_ACCOUNTS;
        }
    }

    @Override
    public Context currentContext() {
        return actual.currentContext();
    }

    @Override
    public void onSubscribe(Subscription source) {
        subscription = source;
        int[] frames = AddedFrames.add(1);
        try {
            if (mayDriveHere()) {
                actual.onSubscribe(this);
            } else {
                changeContexts(true, () -> actual.onSubscribe(this));
            }
        } finally {
            frames[0]--;
        }
    }

    @Override
    public void onNext(T item) {
        int[] frames = AddedFrames.add(1);
        try {
            if (maySignalHere()) {
                actual.onNext(item);
            } else {
                changeContexts(isFollowed(), () -> actual.onNext(item));
            }
        } finally {
            frames[0]--;
        }
    }

    @Override
    public void onError(Throwable failure) {
        int[] frames = AddedFrames.add(1);
        try {
            if (maySignalHere()) {
                actual.onError(failure);
            } else {
                changeContexts(isFollowed(), () -> actual.onError(failure));
            }
        } finally {
            frames[0]--;
        }
    }

    @Override
    public void onComplete() {
        int[] frames = AddedFrames.add(1);
        try {
            if (maySignalHere()) {
                actual.onComplete();
            } else {
                changeContexts(isFollowed(), actual::onComplete);
            }
        } finally {
            frames[0]--;
        }
    }

    @Override
    public void request(long count) {
        int[] frames = AddedFrames.add(1);
        try {
            if (shared ? workContext.isNobodyCurrent() : mayDriveHere()) {
                subscription.request(count);
            } else {
                changeContexts(!shared, () -> subscription.request(count));
            }
        } finally {
            frames[0]--;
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
