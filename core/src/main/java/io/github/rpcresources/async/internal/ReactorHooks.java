package io.github.rpcresources.async.internal;

import io.github.rpcresources.cpu.internal.Bill;
import io.github.rpcresources.cpu.internal.Ledger;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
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

    private ReactorHooks(Ledger ledger) {
        this.ledger = ledger;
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
        return publisher instanceof Mono<Object> mono
                ? new BilledMono<>(mono, kind)
                : new BilledFlux<>((Flux<Object>) publisher, kind);
    }

    private <T> void subscribe(CorePublisher<? extends T> source, SourceKind kind, CoreSubscriber<? super T> actual) {
        Bill bill = billToFollow();
        if (bill == null) {
            source.subscribe(actual);
        } else if (kind == SourceKind.SHARED) {
            bill.runForNobody(() -> source.subscribe(new BilledSubscriber<T>(actual, bill, true)));
        } else {
            source.subscribe(new BilledSubscriber<T>(actual, bill, false));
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
                first.run(task);
            }
        }
    }

    /** Marks the publishers that this class has made. */
    interface Billed {}

    private final class BilledMono<T> extends MonoOperator<T, T> implements Billed {
        private final SourceKind kind;

        BilledMono(Mono<T> source, SourceKind kind) {
            super(source);
            this.kind = kind;
        }

        @Override
        public void subscribe(CoreSubscriber<? super T> actual) {
            ReactorHooks.this.subscribe(source, kind, actual);
        }
    }

    private final class BilledFlux<T> extends FluxOperator<T, T> implements Billed {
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
        public void subscribe(CoreSubscriber<? super T> actual) {
            ReactorHooks.this.subscribe(source, kind, actual);
        }
    }
}
