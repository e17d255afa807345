package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.compat.internal.OutgoingStreams;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.streams.internal.NotHeld;
import io.github.rpcresources.streams.internal.Sender;
import io.github.rpcresources.streams.internal.StreamLimit;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall.Listener;
import io.grpc.Status;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An outgoing call whose client streams, as the app's interceptors see it. It tells its {@link OutgoingSendingHalf} what the app
 * does. A call that a limit ends is cancelled, and the app gets {@code RESOURCE_EXHAUSTED} in place of that.
 */
final class OutgoingStream<Q, R> extends ForwardingClientCall<Q, R> {
    private final Engine engine;
    private final MethodDescriptor<Q, R> method;
    private final OutgoingSendingHalf requests;
    private final ClientCall<Q, R> delegate;
    private final boolean isDuplex;

    /** The responses that the app has asked for and not yet handled. They are counted only on a duplex call under backpressure. */
    private final @Nullable AtomicLong demand;

    private final AtomicReference<@Nullable Status> endedWith = new AtomicReference<>();

    /** Whether the app has half-closed or cancelled, after which grpc-java throws for any message. */
    private volatile boolean finishedByApp;

    private volatile boolean cancelled;
    private volatile boolean closed;

    private OutgoingStream(Engine engine, MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        this.engine = engine;
        this.method = method;
        this.isDuplex = !method.getType().serverSendsOneMessage();
        this.demand = isDuplex && engine.backlogs().hasBackpressure() ? new AtomicLong() : null;
        ActiveCall maker = ActiveCall.behind(engine.ledger().currentContext());
        this.requests = new OutgoingSendingHalf(engine, method.getFullMethodName(), maker, this);
        this.delegate = next.newCall(method, options.withStreamTracerFactory(requests.tracers()));
    }

    static void install(Engine engine, ManagedChannelBuilder<?> channel) {
        OutgoingStreams.interceptInnermost(channel, new ClientInterceptor() {
            @Override
            public <Q, R> ClientCall<Q, R> interceptCall(
                    MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
                return method.getType().clientSendsOneMessage()
                        ? next.newCall(method, options)
                        : new OutgoingStream<>(engine, method, options, next);
            }
        });
    }

    @Override
    protected ClientCall<Q, R> delegate() {
        return delegate;
    }

    @Override
    public void start(Listener<R> listener, Metadata headers) {
        delegate.start(new Responses(listener), headers);
    }

    @Override
    public void request(int count) {
        if (demand != null) {
            demand.addAndGet(count);
        }
        delegate.request(count);
    }

    boolean isDuplex() {
        return isDuplex;
    }

    /** An app that sends all before it reads would wait for a server that is waiting for it. */
    @Nullable
    NotHeld whyResponsesRuleOutAHold() {
        if (demand == null) {
            return isDuplex ? NotHeld.BEGAN_EARLIER : null;
        }
        return demand.get() > 0 ? null : NotHeld.NOT_READING;
    }

    @Override
    public boolean isReady() {
        return requests.tell(delegate.isReady());
    }

    @Override
    public void sendMessage(Q message) {
        if (finishedByApp && endedWith.get() == null) {
            delegate.sendMessage(message);
            return;
        }
        requests.beforeSend();
        if (endedWith.get() != null || cancelled || (closed && engine.backlogs().hasBackpressure())) {
            return;
        }
        requests.noteIfKept(method, message);
        try {
            delegate.sendMessage(message);
        } catch (IllegalStateException e) {
            throwUnlessEnded(e);
        }
    }

    @Override
    public void halfClose() {
        finishedByApp = true;
        requests.stopSending();
        try {
            if (endedWith.get() == null) { // Or the server could take a part of the stream for all of it.
                delegate.halfClose();
            }
        } catch (IllegalStateException e) {
            throwUnlessEnded(e);
        }
    }

    /** grpc-java throws for a call that has been cancelled, which the app cannot know if a limit did that. */
    private void throwUnlessEnded(IllegalStateException thrown) {
        if (endedWith.get() == null) {
            throw thrown;
        }
    }

    @Override
    public void cancel(@Nullable String message, @Nullable Throwable cause) {
        finishedByApp = true;
        cancelled = true;
        requests.stopSending();
        delegate.cancel(message, cause);
    }

    /** Returns false if the call is over already. A cancel may run the app's listener, so it gets a thread of its own. */
    boolean end(StreamLimit limit) {
        String reason = "The call " + limit.describe() + " (in this client)";
        if (closed || cancelled || !endedWith.compareAndSet(null, Status.RESOURCE_EXHAUSTED.withDescription(reason))) {
            return false;
        }
        requests.stopSending();
        engine.threads().execute(() -> delegate.cancel(reason, null));
        return true;
    }

    private final class Responses extends Listener<R> {
        private final Listener<R> listener;

        Responses(Listener<R> listener) {
            this.listener = listener;
        }

        @Override
        public void onHeaders(Metadata headers) {
            callBack(() -> listener.onHeaders(headers));
        }

        @Override
        public void onMessage(R message) {
            if (demand == null) {
                listener.onMessage(message);
                return;
            }
            callBack(() -> listener.onMessage(message));
            if (demand.decrementAndGet() == 0) {
                requests.wakeSender();
            }
        }

        @Override
        public void onReady() {
            requests.readyHasCome();
            requests.wakeSender();
            callBack(listener::onReady);
        }

        private void callBack(Runnable callback) {
            if (demand == null) {
                callback.run();
            } else {
                Sender.current().runDuplexCallback(callback);
            }
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            closed = true;
            requests.stopSending();
            requests.backlog.close();
            listener.onClose(requireNonNullElse(endedWith.get(), status), trailers);
        }
    }
}
