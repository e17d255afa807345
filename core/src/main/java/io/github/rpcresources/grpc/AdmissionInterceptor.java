package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.ServedStream;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.function.Supplier;

/**
 * The innermost interceptor. It fixes a call's priority, now that the caller is known. Where the client streams, it
 * also admits the call, since that kind of handler runs inside {@code startCall}.
 */
final class AdmissionInterceptor implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        TrackedCall<?, ?> tracked = TrackedCall.behind(call, headers);
        if (tracked == null) {
            return next.startCall(call, headers);
        }
        Admission admission = tracked.admission();
        admission.reachedInnermost(call, headers);
        ServedStream batched = tracked.batched();
        Supplier<ServerCall.Listener<Q>> start =
                () -> batched == null ? next.startCall(call, headers) : batched.startHandler(next, call, headers);
        if (tracked.getMethodDescriptor().getType().clientSendsOneMessage()) {
            return admission.shedEarly() ? new ServerCall.Listener<Q>() {} : start.get();
        }
        if (!admission.admit()) {
            return new DeferredStart<>(admission, start);
        }
        try {
            return start.get();
        } finally {
            admission.streamStarted();
        }
    }
}
