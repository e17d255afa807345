package io.github.rpcresources.async.internal;

import io.github.rpcresources.cpu.internal.DefaultWorkContext;
import io.github.rpcresources.cpu.internal.Ledger;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.core.scheduler.Schedulers;

/**
 * Carries work contexts through Reactor, at the two places where a chain changes threads: its schedulers, and the sources that
 * signal from threads of their own. Other operators are left as they are, so they cost nothing more and still fuse.
 *
 * <p>The hooks are the JVM's, so each ledger has a key of its own.
 */
final class ReactorHooks {
    private static final AtomicInteger INSTALLED = new AtomicInteger();

    private final Ledger ledger;
    private final DefaultWorkContext nobody;

    private ReactorHooks(Ledger ledger) {
        this.ledger = ledger;
        this.nobody = new DefaultWorkContext(ledger, null, null);
    }

    /** Returns what takes the hooks away again. */
    static Runnable install(Ledger ledger) {
        String key = "rpc-resources-" + INSTALLED.incrementAndGet();
        var hooks = new ReactorHooks(ledger);
        Schedulers.onScheduleHook(key, hooks::onSchedule);
        Hooks.onEachOperator(key, hooks::onAssembly);
        return () -> {
            Hooks.resetOnEachOperator(key);
            Schedulers.resetOnScheduleHook(key);
        };
    }

    private @Nullable DefaultWorkContext contextToFollow() {
        DefaultWorkContext workContext = ledger.currentContext();
        return workContext == null || workContext.isLongOver() ? null : workContext;
    }

    private Runnable onSchedule(Runnable task) {
        DefaultWorkContext workContext = contextToFollow();
        return workContext == null || AddedFrames.areAtTheLimit() ? task : new BilledOnce(workContext, task);
    }

    private Publisher<Object> onAssembly(Publisher<Object> publisher) {
        SourceKind kind = SourceKind.of(publisher);
        if (kind == SourceKind.PLAIN || AddedFrames.areAtTheLimit()) {
            return publisher;
        }
        boolean fuses = publisher instanceof Fuseable;
        if (publisher instanceof Mono<Object> mono) {
            return fuses ? new FuseableBilledMono<>(mono, kind) : new BilledMono<>(mono, kind);
        }
        Flux<Object> flux = (Flux<Object>) publisher;
        return fuses ? new FuseableBilledFlux<>(flux, kind) : new BilledFlux<>(flux, kind);
    }

    private <T> void subscribe(CorePublisher<? extends T> source, SourceKind kind, CoreSubscriber<? super T> actual) {
        DefaultWorkContext workContext = Objects.requireNonNullElse(contextToFollow(), nobody);
        var billed = new BilledSubscriber<T>(actual, workContext, kind == SourceKind.SHARED);
        CoreSubscriber<? super T> subscriber = billed.isNestedTooDeeply() ? actual : billed;
        int added = kind == SourceKind.SHARED ? 1 + AddedFrames.TO_CHANGE_ACCOUNTS : 2;
        int[] frames = AddedFrames.add(added);
        try {
            if (kind == SourceKind.SHARED) {
                workContext.runForNobody(() -> source.subscribe(subscriber));
            } else {
                source.subscribe(subscriber);
            }
        } finally {
            frames[0] -= added;
        }
    }

    /** A hook cannot tell a periodic task from any other, so only a task's first run is billed. */
    private static final class BilledOnce implements Runnable {
        private final Runnable task;
        private @Nullable DefaultWorkContext workContext;

        BilledOnce(DefaultWorkContext workContext, Runnable task) {
            this.workContext = workContext;
            this.task = task;
        }

        @Override
        public void run() {
            DefaultWorkContext first = workContext;
            workContext = null;
            int[] frames = AddedFrames.add(AddedFrames.TO_CHANGE_ACCOUNTS);
            try {
                if (first == null) {
                    task.run();
                } else {
                    first.follow(task);
                }
            } finally {
                frames[0] -= AddedFrames.TO_CHANGE_ACCOUNTS;
            }
        }
    }

    /**
     * A publisher that some ledger's hooks have made. Another ledger's must wrap it too.
     *
     * <p>It answers a scan as its source does. Reactor would otherwise take it for a stranger's, and restore thread-locals
     * after it.
     */
    interface Billed {
        SourceKind kind();
    }

    private class BilledMono<T> extends MonoOperator<T, T> implements Billed {
        private final SourceKind kind;

        BilledMono(Mono<T> source, SourceKind kind) {
            super(source);
            this.kind = kind;
        }

        @Override
        public SourceKind kind() {
            return kind;
        }

        @Override
        public void subscribe(CoreSubscriber<? super T> actual) {
            if (AddedFrames.areAtTheLimit()) {
                source.subscribe(actual);
            } else {
                ReactorHooks.this.subscribe(source, kind, actual);
            }
        }

        @Override
        @SuppressWarnings("rawtypes") // As Reactor declares it.
        public @Nullable Object scanUnsafe(Attr key) {
            return Scannable.from(source).scanUnsafe(key);
        }

        @Override
        public String stepName() {
            return Scannable.from(source).stepName();
        }

        @Override
        public String toString() {
            return source.toString();
        }
    }

    private class BilledFlux<T> extends FluxOperator<T, T> implements Billed {
        private final SourceKind kind;

        BilledFlux(Flux<T> source, SourceKind kind) {
            super(source);
            this.kind = kind;
        }

        @Override
        public int getPrefetch() {
            return source.getPrefetch();
        }

        @Override
        public SourceKind kind() {
            return kind;
        }

        @Override
        public void subscribe(CoreSubscriber<? super T> actual) {
            if (AddedFrames.areAtTheLimit()) {
                source.subscribe(actual);
            } else {
                ReactorHooks.this.subscribe(source, kind, actual);
            }
        }

        @Override
        @SuppressWarnings("rawtypes") // As Reactor declares it.
        public @Nullable Object scanUnsafe(Attr key) {
            return Scannable.from(source).scanUnsafe(key);
        }

        @Override
        public String stepName() {
            return Scannable.from(source).stepName();
        }

        @Override
        public String toString() {
            return source.toString();
        }
    }

    /** Reactor may choose a fusing operator for a publisher before the hooks replace that, so the marker must stay. */
    private final class FuseableBilledMono<T> extends BilledMono<T> implements Fuseable {
        FuseableBilledMono(Mono<T> source, SourceKind kind) {
            super(source, kind);
        }
    }

    private final class FuseableBilledFlux<T> extends BilledFlux<T> implements Fuseable {
        FuseableBilledFlux(Flux<T> source, SourceKind kind) {
            super(source, kind);
        }
    }
}
