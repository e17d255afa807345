package io.github.rpcresources.grpc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.call.internal.CallWatch;
import io.github.rpcresources.call.internal.Ending;
import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.compat.internal.SendQueue;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.streams.internal.Backlog;
import io.github.rpcresources.streams.internal.MethodBacklogs;
import io.github.rpcresources.streams.internal.NotHeld;
import io.github.rpcresources.streams.internal.Sender;
import io.github.rpcresources.streams.internal.StreamLimit;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.Wait;
import io.grpc.Status;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A served call's replies. They may outlast the app's close, and the call's time and outcome then wait for them.
 *
 * <p>The monitor settles the race between the app's close and the transport's, so that the call is concluded once.
 */
final class ServedSendingHalf extends SendingHalf implements CallWatch.Replies {
    private static final Cause READER = Cause.of(TimeKind.READER);

    private final TrackedCall<?, ?> call;
    private final SendQueue queue;
    private final AtomicBoolean stoppedLate = new AtomicBoolean();

    @GuardedBy("this")
    private Status.@Nullable Code closedWith;

    private volatile boolean transportClosed;

    private ServedSendingHalf(Engine engine, MethodBacklogs method, TrackedCall<?, ?> call, SendQueue queue) {
        super(engine, method, call.active);
        this.call = call;
        this.queue = queue;
    }

    /** Returns null if the call's transport does not show what is unsent. */
    static @Nullable ServedSendingHalf of(Engine engine, TrackedCall<?, ?> call) {
        MethodBacklogs method = call.active.plan().stats().backlogsIn(engine.backlogs());
        SendQueue queue = call.hearsOfWrites() ? SendQueue.of(call.delegate()) : null;
        method.countStream(queue != null);
        if (queue == null) {
            return null;
        }
        var replies = new ServedSendingHalf(engine, method, call, queue);
        call.active.watch().setReplies(replies);
        return replies;
    }

    @Override
    SendQueue queue() {
        return queue;
    }

    @Override
    @Nullable
    NotHeld whyNotHold(Sender sender, SenderWork work) {
        if (work.call() != call.active) {
            return NotHeld.NOT_THE_CALLS_WORK;
        }
        return work.callback() == null && sender.servesOthersFor(call.active) ? NotHeld.SERVES_OTHER_STREAMS : null;
    }

    /** A client may send all before it reads. A sender inside a callback is never held then, but other work is. */
    @Override
    @Nullable
    Executor callbacksThatMustRun() {
        CallExecutor own = call.isDuplexWithRequestsToCome() ? CallExecutor.of(call.delegate()) : null;
        return own == null ? null : own.callbacks();
    }

    @Override
    boolean mayStillDrain() {
        return !transportClosed;
    }

    @Override
    Wait beginWait() {
        return call.active.time().begin(READER);
    }

    /**
     * Returns whether a message is to go nowhere, since its client has gone. A plain loop does not hear of that, and would fill the
     * transport's queue faster than that can throw messages away.
     */
    boolean dropsMessages() {
        return transportClosed && engine.backlogs().hasBackpressure() && call.life.isAbandoned();
    }

    /** The app is closing the call. Returns false if the transport is done with it already. */
    synchronized boolean concludeAtLastByte(Status.Code code) {
        stopSending();
        if (transportClosed) {
            return false;
        }
        closedWith = code;
        var unused = beginWait(); // It lasts until the call's time stops.
        return true;
    }

    /** Returns the status with which the app had closed the call, if that is waiting to be counted. */
    Status.@Nullable Code transportClosed() {
        Status.Code byApp;
        synchronized (this) {
            transportClosed = true;
            byApp = closedWith;
        }
        stopSending();
        backlog.close();
        call.active.watch().setReplies(null);
        return byApp;
    }

    @Override
    public boolean end(StreamLimit limit) {
        return call.active.stopFor(limit);
    }

    @Override
    public Backlog backlog() {
        return backlog;
    }

    @Override
    public boolean stopAfterClose(Ending reason) {
        if (backlog.look() == 0 || stoppedLate.getAndSet(true)) {
            return false;
        }
        call.stop(reason);
        return true;
    }
}
