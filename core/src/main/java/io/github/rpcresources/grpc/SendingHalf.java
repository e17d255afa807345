package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallLife;
import io.github.rpcresources.compat.internal.SendQueue;
import io.github.rpcresources.compat.internal.VirtualThreads;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.streams.internal.Backlog;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.CallbackProbe;
import io.github.rpcresources.streams.internal.HeldThreads;
import io.github.rpcresources.streams.internal.MemoryLimit;
import io.github.rpcresources.streams.internal.MethodBacklogs;
import io.github.rpcresources.streams.internal.NotHeld;
import io.github.rpcresources.streams.internal.Sender;
import io.github.rpcresources.time.internal.Wait;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The half of a call on which this process sends, be that replies or requests. It counts what is unsent and, with backpressure,
 * has a sender that is too far ahead wait before its next message.
 *
 * <p>A sender is <em>ahead</em> once its backlog has filled its window and the stream is not ready. It then waits until the stream
 * is ready again, so it is woken once for each window. A send that follows a true {@code isReady} never waits.
 *
 * <p>One thread at a time sends, and any may wake it. A sender says that it is held and then looks at the stream, and whoever
 * changes the stream does the reverse, so one of them sees the other.
 */
abstract class SendingHalf implements Backlog.Owner {
    /** A held sender looks by itself this often, since a wake-up may be stuck in a busy executor while its call connects. */
    private static final long LOOK_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long FREEING_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    final Engine engine;
    final MethodBacklogs method;
    final Backlog backlog;
    private final Backlogs backlogs;
    private final Sender.Target target;

    /** The app orders this with the send that follows. */
    private boolean toldReady;

    // The sender's own.
    private long lookAtCost;
    private @Nullable SendQueue watched;
    private boolean holdsUpCallbacks;

    private volatile @Nullable Thread held;

    /** Whether an {@code onReady} was queued during a wait, and has yet to come. */
    private volatile boolean readyIsQueued;

    SendingHalf(Engine engine, MethodBacklogs method, @Nullable ActiveCall owner) {
        this.engine = engine;
        this.method = method;
        this.backlogs = engine.backlogs();
        this.backlog = backlogs.newBacklog(method, this);
        this.target = new Sender.Target(owner);
    }

    /** Returns null while the call connects, and where the transport does not show its queue. */
    abstract @Nullable SendQueue queue();

    /** Returns why this stream's own rules do not let the sender wait, if they do not. */
    abstract @Nullable NotHeld whyNotHold(Sender sender, SenderWork work);

    /** Returns whether a sender that is ahead has anything to wait for, as far as its side of the call goes. */
    abstract boolean mayStillDrain();

    /** Returns where the call's callbacks queue, if its reader may take no more until they have run. */
    abstract @Nullable Executor callbacksThatMustRun();

    /** Says that the call is waiting for its reader. */
    abstract Wait beginWait();

    /** Notes the answer that the app gets from {@code isReady}, and returns it. */
    final boolean tell(boolean ready) {
        if (ready) {
            toldReady = true;
        }
        return ready;
    }

    /** Call it before each message. It may wait, and the stream may be over when it returns. */
    final void beforeSend() {
        boolean asked = toldReady;
        toldReady = false;
        if (!asked) {
            backlog.noteUnaskedSend();
        }
        if (backlogs.hasBackpressure()) {
            Sender sender = Sender.current();
            if (!sender.isSendingOn(target)) {
                sender.turnTo(target, ActiveCall.behind(engine.ledger().currentContext()));
            }
            if (!asked && backlog.writtenCost() > lookAtCost && target.isOpen()) {
                keepPace(sender);
            }
        }
    }

    private void keepPace(Sender sender) {
        MemoryLimit memory = backlogs.memory();
        backlog.look();
        boolean ahead = backlog.cost() >= memory.windowBytes() && mustWait();
        backlog.noteNotHeld(ahead ? tryToHold(sender) : null);
        memory.enforce();
        while (ahead && memory.awaitsFreeing() && mustWait() && sender.traits().mayBlock()) {
            LockSupport.parkNanos(this, FREEING_POLL_NANOS); // For our own event loop, and for no reader.
        }
        lookAtCost = backlog.writtenCost() + memory.stepBytes();
    }

    /** Waits for the reader, or returns why that is not safe. */
    private @Nullable NotHeld tryToHold(Sender sender) {
        SenderWork work = SenderWork.ofThisThread(engine.ledger());
        NotHeld reason = work.whyNeverHold(sender);
        reason = reason != null ? reason : whyNotHold(sender, work);
        if (reason != null || holdsUpCallbacks) {
            return requireNonNullElse(reason, NotHeld.HOLDS_UP_CALLBACKS);
        }
        HeldThreads.Source source = pinsCarrier()
                ? HeldThreads.Source.CARRIERS
                : engine.threadSources().sourceOf(sender, work.executor(), work.call() != null);
        if (!backlogs.held().tryAdd(source)) {
            return NotHeld.NO_THREAD_TO_SPARE;
        }
        held = Thread.currentThread();
        try {
            backlog.noteNotHeld(null);
            backlogs.memory().enforce();
            holdWithoutSlot(sender, work, source.equals(HeldThreads.Source.CARRIERS));
        } finally {
            held = null;
            backlogs.held().remove(source);
        }
        backlog.look();
        return null;
    }

    private boolean pinsCarrier() {
        return method.pinsCarriers() && VirtualThreads.isVirtual(Thread.currentThread());
    }

    private void holdWithoutSlot(Sender sender, SenderWork work, boolean mayPinCarrier) {
        CallLife setAside = work.setSlotAside();
        Wait wait = beginWait();
        var probe = new CallbackProbe(this::callbacksThatMustRun, System::nanoTime);
        BooleanSupplier carrierIsSpared = () -> mayPinCarrier || !pinsCarrier();
        parkWhile(() -> {
            holdsUpCallbacks = probe.findsThemStuck();
            return !holdsUpCallbacks
                    && mustWait()
                    && whyNotHold(sender, work) == null
                    && carrierIsSpared.getAsBoolean();
        });
        wait.end();
        if (setAside != null) {
            var retaken = new AtomicBoolean();
            Thread waiter = Thread.currentThread();
            setAside.retakeSlot(() -> {
                retaken.set(true);
                LockSupport.unpark(waiter);
            });
            parkWhile(() -> !retaken.get() && mayWait() && carrierIsSpared.getAsBoolean());
        }
    }

    private void parkWhile(BooleanSupplier condition) {
        watchReadiness();
        while (condition.getAsBoolean()) {
            LockSupport.parkNanos(this, LOOK_EVERY_NANOS);
            watchReadiness();
        }
    }

    private boolean mayWait() {
        return target.isOpen()
                && backlogs.holdsSenderOf(backlog)
                && !Thread.currentThread().isInterrupted();
    }

    private boolean mustWait() {
        SendQueue queue = queue();
        return mayWait() && mayStillDrain() && (queue == null || !(queue.isReady() || queue.isGone()));
    }

    /** grpc-java's own {@code onReady} would queue behind the very callback that is waiting for it. */
    private void watchReadiness() {
        SendQueue queue = queue();
        if (queue != null && queue != watched) {
            watched = queue;
            queue.watchReadiness(this::becameReady);
        }
    }

    /** Each wait ends in an {@code onReady}. They would pile up behind a handler that never returns, and one says as much as all. */
    private void becameReady(Runnable queueOnReady) {
        if (held == null) {
            queueOnReady.run();
        } else if (!readyIsQueued) {
            readyIsQueued = true;
            queueOnReady.run();
        }
        wakeSender();
    }

    /** The app is about to be given an {@code onReady}. */
    final void readyHasCome() {
        if (readyIsQueued) {
            readyIsQueued = false;
        }
    }

    @Override
    public final @Nullable Thread heldSender() {
        return held;
    }

    final void wakeSender() {
        LockSupport.unpark(held);
    }

    @Override
    public long queuedBytes() {
        SendQueue queue = queue();
        return queue == null || queue.isGone() ? 0 : queue.bytes();
    }

    /** No more is to be sent. What has been may still be on its way. */
    final void stopSending() {
        target.close();
        wakeSender();
    }
}
