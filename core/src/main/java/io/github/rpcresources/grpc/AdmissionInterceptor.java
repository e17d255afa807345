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
        ServedCall served = CallTracer.callBehind(call, headers);
        return served == null ? next.startCall(call, headers) : served.reachAdmission(call, headers, next);
    }
}
