package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.BatchedStream;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallBudget;
import io.github.rpcresources.call.internal.CallLife;
import io.github.rpcresources.call.internal.CallStoppedException;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.Ending;
import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.SendAccounting;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.ThreadQueue;
import io.github.rpcresources.slots.internal.ThreadWait;
import io.github.rpcresources.spi.CapRefusal;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.lang.System.Logger.Level;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** One call as the app's interceptors see it. It tells the {@link ActiveCall} what the app does, on any thread. */
final class TrackedCall<Q, R> extends ForwardingServerCall<Q, R> implements CallLife.Transport {
    @SuppressWarnings("rawtypes")
    private static final AtomicIntegerFieldUpdater<TrackedCall> WRITING =
            AtomicIntegerFieldUpdater.newUpdater(TrackedCall.class, "writing");

    /** A single reply that is smaller is not worth watching. */
    private static final int LARGE_REPLY_BYTES = 16 << 10;

    final ActiveCall active;
    final CallLife life;
    final AdmissionGates gates;
    final Ledger ledger;

    // Both are null unless the call is a stream that is batched.
    final @Nullable BatchedStream batched;
    private final @Nullable DrainBracket drains;

    private final DefaultCalls calls;
    private final ServerWiring wiring;
    private final Context context = Context.current();
    private final ServerCall<Q, R> delegate;
    private final MethodDescriptor<Q, R> method;
    private final CallTracer tracer;

    private @Nullable SendAccounting sends;

    /** Counts no further than it must to tell one from more. A race costs a spare request at most. */
    private int requested;

    /** Only advice depends on it, so a stale value does no harm. */
    private boolean answered;

    /** Set before the app or the tracer can reach this. */
    private @Nullable Pacer pacer;

    /** Likewise. Null unless later callbacks may have to wait. */
    private @Nullable DemandWindow demand;

    /** Likewise. Null if the call cannot wait. */
    private @Nullable DelayedListener<Q> delayed;

    /** Whether it has asked for a slot while its threads may have been short. Asking publishes this. */
    private boolean metShortage;

    private volatile @Nullable Attributes attributes;

    /** 1 while the app sends. It sets this and then reads the call's state, and a stop does the reverse, so one of them gives way. */
    private volatile int writing;

    private volatile @Nullable Future<?> timer;
    private volatile @Nullable CallStop stop;

    /** Null for a single reply unless that is large, and where the transport does not show what is unsent. */
    private volatile @Nullable ServedSendingHalf replies;

    TrackedCall(
            ServerCall<Q, R> call,
            Metadata headers,
            Plan plan,
            CallTracer tracer,
            CallIdentifier identifier,
            ServerWiring wiring) {
        this.delegate = call;
        this.tracer = tracer;
        this.wiring = wiring;
        this.active = tracer.active;
        this.life = active.life();
        this.calls = active.calls();
        this.ledger = calls.ledger();
        this.method = BilledMarshaller.declared(call.getMethodDescriptor());
        this.gates = new AdmissionGates(this, identifier, headers);
        this.drains = plan.batched() && method.getType() != MethodType.UNARY ? new DrainBracket(active) : null;
        this.batched = drains == null
                ? null
                : BatchedStream.ofServedCall(wiring.engine().batching(), call, plan.name(), drains);
    }

    /** Begins to count what a stream of replies has unsent. Call it before the tracer is attached. */
    void watchReplies() {
        if (!method.getType().serverSendsOneMessage()) {
            replies = ServedSendingHalf.of(wiring.engine(), this);
        }
    }

    @Nullable
    ServedSendingHalf replies() {
        return replies;
    }

    /** Returns false where the transport does not know the call's tracer, which then hears of no message. */
    boolean hearsOfWrites() {
        return tracer.isKnownToTransport;
    }

    /** The transport is being given this much, in one buffer. */
    void wrote(long bytes) {
        ServedSendingHalf known = replies;
        if (known == null && bytes >= LARGE_REPLY_BYTES && method.getType().serverSendsOneMessage()) {
            known = watchLargeReply();
        }
        if (known != null) {
            known.backlog.wrote(bytes);
        }
    }

    private @Nullable ServedSendingHalf watchLargeReply() {
        ServedSendingHalf made = ServedSendingHalf.of(wiring.engine(), this);
        replies = made;
        if (made != null) {
            made.backlog.noteUnaskedSend();
            if (life.isClosed()) {
                endReplies(Status.Code.CANCELLED);
            }
        }
        return made;
    }

    boolean isDuplexWithRequestsToCome() {
        ServedSendingHalf known = replies;
        return !hasOneRequest()
                && !method.getType().serverSendsOneMessage()
                && (known == null || !known.queue().hasAllRequests());
    }

    /** Starts the timer of a call that has a timeout. Call it before the first callback. */
    void startTimeout() {
        CallBudget budget = active.budget();
        if (budget != null && budget.hasTimeout()) {
            budget.timeOutIfDue();
            timer = wiring.engine().threads().schedule(budget.nanosLeft(), budget::timeOut);
        }
    }

    @Override
    protected ServerCall<Q, R> delegate() {
        return delegate;
    }

    @Override
    public MethodDescriptor<Q, R> getMethodDescriptor() {
        return method;
    }

    /** Adds the way back to this call, for an interceptor that has left its {@code Context}. */
    @Override
    public Attributes getAttributes() {
        Attributes known = attributes;
        if (known == null) {
            known = delegate.getAttributes().toBuilder()
                    .set(CallTracer.ATTRIBUTE, tracer)
                    .build();
            attributes = known;
        }
        return known;
    }

    @Override
    public void request(int count) {
        // A close takes a moment to reach the event loop, and messages read ahead must not flow meanwhile.
        if (!life.isClosed()) {
            if (requested < 2) {
                requested += Math.min(count, 2);
            }
            if (demand == null) {
                delegate.request(count);
            } else {
                demand.request(count);
            }
        }
    }

    void delayWith(@Nullable DelayedListener<Q> listener) {
        delayed = listener;
        pacer = listener == null ? null : listener.pacer;
        demand = listener == null ? null : listener.demand;
    }

    @Nullable
    DelayedListener<Q> delayed() {
        return delayed;
    }

    /** Returns whether a request that is parsed now may be kept for later, when its buffers have gone. */
    boolean mayHoldRequests() {
        return delayed != null && (demand != null || !delayed.isPassingThrough());
    }

    /** The transport has read a message, which is about to go to the executor. */
    void messageRead(boolean isFirst) {
        if (hasOneRequest()) {
            if (isFirst && life.isNew()) {
                tracer.arrival.needsThread();
            }
        } else if (pacer != null) {
            pacer.needsThread();
        }
    }

    /** A message has come out of the executor's queue. It may be said more than once. */
    void messageHasThread() {
        tracer.arrival.hasThread();
        if (pacer != null) {
            pacer.hasThread();
        }
    }

    /** Returns what the call, which is about to ask for a slot, has met on the way to its threads. */
    ThreadWait threadWait() {
        ThreadQueue queue = threadQueueAfter(tracer.arrival.queuedNanos());
        return tracer.arrival.toWait(
                queue, timesHandler() ? active.plan().stats().handlerNanos() : 0);
    }

    /** Returns the queue of the call's executor, or null if the call is sure to keep its thread after such a wait. */
    @Nullable
    ThreadQueue threadQueueAfter(long waitedNanos) {
        ThreadQueue queue = delayed != null && calls.threads().mayBeShort(waitedNanos)
                ? wiring.resumer().queueOf(delegate)
                : null;
        if (queue != null) {
            metShortage = true;
        }
        return queue;
    }

    boolean metShortage() {
        return metShortage;
    }

    /** An async handler keeps its slot for longer than its thread, so in a shortage the time on the thread is measured apart. */
    boolean timesHandler() {
        return metShortage && hasOneRequest();
    }

    /** Goes on after a wait, on the call's executor. */
    void resume(Runnable resumption) {
        wiring.resumer().resume(delegate, metShortage, resumption);
    }

    boolean hasOneRequest() {
        return method.getType().clientSendsOneMessage();
    }

    /** Returns the drain of messages that this thread is delivering, if it is. */
    @Nullable
    DrainBracket currentDrain() {
        return drains != null && drains.isInDrain() ? drains : null;
    }

    /** Tells the client that the call is refused, through the interceptors round {@code inner}. */
    void refuse(ServerCall<?, ?> inner, RefusalReason reason) {
        CapRefusal overCap = gates.overCap();
        if (overCap != null) {
            wiring.refusals().close(inner, overCap);
        } else {
            wiring.refusals().close(inner, reason);
        }
    }

    void requestFromTransport(int count) {
        delegate.request(count);
    }

    long requestBytes() {
        return tracer.requestBytes();
    }

    boolean wantsOnlyOneMessage() {
        return requested == 1 && !life.isClosed();
    }

    @Override
    public void setOnReadyThreshold(int bytes) {
        if (batched != null) {
            batched.leaveReadyThresholdToApp();
        }
        delegate.setOnReadyThreshold(bytes);
    }

    @Override
    public boolean isReady() {
        ServedSendingHalf known = replies;
        return known == null ? delegate.isReady() : known.tell(delegate.isReady());
    }

    @Override
    public boolean isCancelled() {
        return life.isStopped() || delegate.isCancelled();
    }

    @Override
    public void sendHeaders(Metadata headers) {
        answered = true;
        active.aboutToAnswer();
        try {
            if (startWriting()) {
                delegate.sendHeaders(headers);
            }
        } finally {
            WRITING.lazySet(this, 0);
        }
    }

    @Override
    public void sendMessage(R message) {
        ServedSendingHalf known = replies;
        if (known != null) {
            known.beforeSend();
            if (known.dropsMessages()) {
                return;
            }
        }
        try {
            if (startWriting()) {
                send(message);
            }
        } finally {
            WRITING.lazySet(this, 0);
        }
    }

    private void send(R message) {
        AccountStack accountStack = ledger.isEnabled() ? active.accountStack() : null;
        if (accountStack == null || accountStack.followed() == active) {
            delegate.sendMessage(message);
            return;
        }
        if (sends == null) {
            sends = new SendAccounting(active);
        }
        sends.bill(accountStack, ServerCall::sendMessage, delegate, message);
    }

    /** Returns false if the call has been closed for the app, whose writes then go nowhere, as after a cancel. */
    private boolean startWriting() {
        if (life.isShutOut()) {
            return false;
        }
        writing = 1;
        return !life.isShutOut();
    }

    boolean isWriting() {
        return writing != 0;
    }

    @Override
    public void close(Status status, Metadata trailers) {
        if (life.isShutOut() && !life.isStopped()) {
            return;
        }
        if (!status.isOk()) {
            noteWhyItFails();
        }
        boolean byApp = endByApp(status.getCode());
        if (!answered) {
            active.aboutToAnswer();
        }
        active.aboutToClose();
        try {
            if (byApp) {
                // No client retries a success, and a call that was turned away is being closed with this server's own
                // refusal.
                boolean keepsPushback = status.isOk() || life.isRejected() || gates.overCap() != null;
                closeTransport(status, keepsPushback ? trailers : Pushback.withoutUpstream(trailers));
            }
        } finally {
            life.closeByApp();
        }
    }

    /** Every status that this library or the app sends leaves by this, or with trailers that have been {@link #reported}. */
    void closeTransport(Status status, Metadata trailers) {
        delegate.close(status, reported(trailers));
    }

    Metadata reported(Metadata trailers) {
        return LoadTrailer.with(trailers, calls.loadReport());
    }

    /** The app is closing the call, or has thrown. Returns false if the call was stopped, so that it is not the app's to close. */
    private boolean endByApp(Status.Code code) {
        ServedSendingHalf known = replies;
        if (life.decide(Ending.APP) && (known == null || !known.concludeAtLastByte(code))) {
            active.conclude(RpcFailures.of(code));
        }
        return !life.isStopped();
    }

    /** Returns whether the app's checkpoints throw once the call is cancelled. */
    boolean stopsWork() {
        CallBudget budget = active.budget();
        return budget != null && budget.stopsWork();
    }

    /** The app may learn of a cancel or a deadline, as from an outgoing call that shares it, a moment before we do. */
    private void noteWhyItFails() {
        CallBudget budget = active.budget();
        if (budget != null) {
            budget.timeOutIfDue();
        }
        Deadline deadline = context.getDeadline();
        if (context.isCancelled() || (deadline != null && deadline.isExpired())) {
            noteClientGone(Status.Code.CANCELLED);
        }
    }

    /** A call that closed before its start had its ending by then, and is concluded only now. */
    private void noteClientGone(Status.Code code) {
        if (life.decide(Ending.CLIENT)) {
            active.billAsWaste();
        }
        if (life.ending() == Ending.CLIENT) {
            active.conclude(RpcFailures.ofUnanswered(code, context.getDeadline(), active));
        }
    }

    @Override
    public void stop(Ending reason) {
        var stopping = new CallStop(wiring, this, tracer, reason);
        stop = stopping;
        active.conclude(RpcFailures.of(stopping.code()));
        ServedSendingHalf known = replies;
        if (known != null) {
            known.backlog.noteEnding();
            known.stopSending();
        }
        stopping.start();
    }

    /** A callback has thrown. Returns whether grpc-java may hear of that, and so close the stream. */
    boolean noteThrow(Throwable thrown) {
        life.letGo();
        noteWhyItFails();
        if (endByApp(Status.Code.UNKNOWN)) {
            return true;
        }
        log(CallStoppedException.caused(thrown) ? null : thrown);
        return false;
    }

    /** Does what grpc-java does when a callback throws, for callbacks that it is not there to catch. */
    void closeAfterThrow(Status status) {
        try {
            close(status, new Metadata());
            life.shutOut(); // grpc-java ignores the app from then on.
        } catch (IllegalStateException alreadyClosed) {
            // The status that the app sent first stands, as it does in stock.
        }
    }

    /** Returns the status with which grpc-java ends a call whose callback has thrown. */
    static Status statusAfter(Throwable thrown) {
        return Status.UNKNOWN
                .withDescription("Application error processing RPC")
                .withCause(thrown);
    }

    /** grpc-java is about to end the call for a throw, with no trailers. A server whose handlers all throw would then never report. */
    void closeFirstIfReporting(Status status) {
        if (calls.loadReport() != null) {
            closeAfterThrow(status);
        }
    }

    void log(@Nullable Throwable thrown) {
        if (thrown != null) {
            System.getLogger(GrpcResources.class.getName())
                    .log(Level.ERROR, "A callback of " + active.plan().stats().name() + " threw", thrown);
        }
    }

    /** Treats a throw as grpc-java's executor does: an {@code Error} goes on to the thread's own handler. */
    void logOrThrow(@Nullable Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        log(thrown);
    }

    /** The transport is done with the call. Unlike the last callback, no executor can reject this. */
    void streamClosed(Status.Code code) {
        if (!answered) {
            life.noteUnanswered();
        }
        end(code);
        returnSlot();
        endReplies(code);
        active.watch().expectFinish();
        CallStop stopping = stop;
        if (stopping != null) {
            stopping.streamClosed();
        }
    }

    /** Closes the call as a cancel does: its slot goes back once no callback runs, unless it is kept for the app's close. */
    void returnSlot() {
        life.close();
        if (pacer != null) {
            pacer.endParkedTurnIfClosed();
        }
    }

    /** A call that the app has closed well has still failed if its client left before the last byte. */
    private void endReplies(Status.Code code) {
        ServedSendingHalf known = replies;
        Status.Code byApp = known == null ? null : known.transportClosed();
        if (byApp != null) {
            active.conclude(
                    byApp == Status.Code.OK
                            ? RpcFailures.ofUnanswered(code, context.getDeadline(), active)
                            : RpcFailures.of(byApp));
        }
    }

    private void end(Status.Code code) {
        noteClientGone(code);
        Future<?> pending = timer;
        if (pending != null) {
            pending.cancel(false);
        }
    }

    void finish() {
        end(Status.Code.CANCELLED);
        endReplies(Status.Code.OK);
        CallStop stopping = stop;
        if (stopping != null) {
            stopping.cancelContext();
        }
        if (batched != null) {
            batched.end();
        }
        active.finish();
    }
}
