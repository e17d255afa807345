package io.github.rpcresources.async.internal;

import io.github.rpcresources.cpu.internal.Bill;
import io.github.rpcresources.cpu.internal.Ledger;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.core.scheduler.Schedulers;

/**
 * Carries bills through Reactor, at the two places where a chain changes threads: its schedulers, and the sources that
 * signal from threads of their own. Other operators are left as they are, so they cost nothing more and still fuse.
 *
 * <p>The hooks are the JVM's, so each ledger has a key of its own.
 */
final class ReactorHooks {
    private static final AtomicInteger INSTALLED = new AtomicInteger();

    private final Ledger ledger;
    private final Bill nobody;

    private ReactorHooks(Ledger ledger) {
        this.ledger = ledger;
        this.nobody = new Bill(ledger, null, null);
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

    private @Nullable Bill billToFollow() {
        Bill bill = ledger.currentBill();
        return bill == null || bill.isLongOver() ? null : bill;
    }

    private Runnable onSchedule(Runnable task) {
        Bill bill = billToFollow();
        return bill == null ? task : new BilledOnce(bill, task);
    }

    private Publisher<Object> onAssembly(Publisher<Object> publisher) {
        SourceKind kind = SourceKind.of(publisher);
        if (kind == SourceKind.PLAIN) {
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
        Bill bill = Objects.requireNonNullElse(billToFollow(), nobody);
        var billed = new BilledSubscriber<T>(actual, bill, kind == SourceKind.SHARED);
        if (kind == SourceKind.SHARED) {
            bill.runForNobody(() -> source.subscribe(billed));
        } else {
            source.subscribe(billed);
        }
    }

    /** A hook cannot tell a periodic task from any other, so only a task's first run is billed. */
    private static final class BilledOnce implements Runnable {
        private final Runnable task;
        private @Nullable Bill bill;

        BilledOnce(Bill bill, Runnable task) {
            this.bill = bill;
            this.task = task;
        }

        @Override
        public void run() {
            Bill first = bill;
            bill = null;
            if (first == null) {
                task.run();
            } else {
                first.follow(task);
            }
        }
    }

    /** A publisher that some ledger's hooks have made. Another ledger's must wrap it too. */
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
            ReactorHooks.this.subscribe(source, kind, actual);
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
            ReactorHooks.this.subscribe(source, kind, actual);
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
