package io.github.rpcresources.batching.internal;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import org.jspecify.annotations.Nullable;

/**
 * A served call's {@link BatchedStream}, and what it needs from the two ends of the app's interceptors: the outer end
 * for the ready threshold, the inner one to learn that the caller has been let in, and both to time what lies between.
 */
public final class ServedStream {
    private final BatchedStream stream;
    private final InterceptorTimer sends;
    private final InterceptorTimer receives;

    private ServedStream(BatchedStream stream, StreamStats stats) {
        this.stream = stream;
        this.sends = new InterceptorTimer(stats.interceptorNanosPerSend());
        this.receives = new InterceptorTimer(stats.interceptorNanosPerReceive());
    }

    /** Batches a served call that the app has not yet seen. Returns null, and notes why, if that cannot be done. */
    public static @Nullable ServedStream of(
            Batching batching, ServerCall<?, ?> call, String name, DrainListener drains) {
        StreamStats stats = batching.serverStats().get(name);
        ServerCall<?, ?> bare = batching.internals().unwrap(call);
        TransportStream transport = bare == null ? null : batching.internals().transportOf(bare);
        if (transport == null) {
            stats.note(bare == null ? FallbackReason.WRAPPED_SERVER_CALL : FallbackReason.TRANSPORT);
            return null;
        }
        MethodType type = call.getMethodDescriptor().getType();
        // An interceptor outside ours may move callbacks to another thread, and so out of the drain.
        var stream = new BatchedStream(
                batching,
                transport,
                stats,
                !type.serverSendsOneMessage(),
                !type.clientSendsOneMessage(),
                bare == call ? drains : DrainListener.NONE,
                call::isCancelled);
        return new ServedStream(stream, stats);
    }

    /** Wraps the call for the outer end of the interceptors. */
    public <Q, R> ServerCall<Q, R> outerCall(ServerCall<Q, R> call) {
        return new SimpleForwardingServerCall<>(call) {
            @Override
            public void sendMessage(R message) {
                sends.pause();
                call.sendMessage(message);
                sends.resume();
            }

            @Override
            public void setOnReadyThreshold(int bytes) {
                stream.leaveReadyThresholdToApp();
                call.setOnReadyThreshold(bytes);
            }
        };
    }

    /** Passes a request into the outer end of the interceptors. */
    public <Q> void deliver(ServerCall.Listener<Q> interceptors, @Nullable Q request) {
        receives.start();
        interceptors.onMessage(request);
        receives.stop();
    }

    /** Starts the handler at the inner end. The caller is authenticated and admitted by now, so read-ahead begins. */
    public <Q, R> ServerCall.Listener<Q> startHandler(
            ServerCallHandler<Q, R> handler, ServerCall<Q, R> call, Metadata headers) {
        stream.startReadingAhead();
        ServerCall.Listener<Q> listener = handler.startCall(innerCall(call), headers);
        return new SimpleForwardingServerCallListener<>(listener) {
            @Override
            public void onMessage(Q request) {
                receives.pause();
                listener.onMessage(request);
                receives.resume();
            }
        };
    }

    private <Q, R> ServerCall<Q, R> innerCall(ServerCall<Q, R> call) {
        return new SimpleForwardingServerCall<>(call) {
            @Override
            public void sendMessage(R message) {
                sends.start();
                call.sendMessage(message);
                sends.stop();
            }
        };
    }

    /** Returns whether another request is bound to be delivered soon, unless the stream closes first. */
    public boolean hasMessageDue() {
        return stream.hasMessageDue();
    }

    public void callbackEnded() {
        stream.callbackEnded();
    }

    public void end() {
        stream.end();
    }
}
