package io.github.rpcresources.grpc;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;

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
        if (tracked.getMethodDescriptor().getType().clientSendsOneMessage()) {
            return admission.shedEarly() ? new ServerCall.Listener<Q>() {} : next.startCall(call, headers);
        }
        if (!admission.admit()) {
            return new DeferredStart<>(admission, () -> next.startCall(call, headers));
        }
        try {
            return next.startCall(call, headers);
        } finally {
            admission.streamStarted();
        }
    }
}
