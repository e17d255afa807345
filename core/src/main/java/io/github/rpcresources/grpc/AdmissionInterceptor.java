package io.github.rpcresources.grpc;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;

/** The innermost interceptor, where a call meets its {@link AdmissionGate}. */
final class AdmissionInterceptor implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        TrackedCall<?, ?> tracked = CallTracer.callBehind(call, headers);
        return tracked == null ? next.startCall(call, headers) : tracked.gates.reach(call, headers, next);
    }
}
