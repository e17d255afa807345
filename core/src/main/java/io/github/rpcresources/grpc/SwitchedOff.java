package io.github.rpcresources.grpc;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerStreamTracer;

/** What a server is wired with while the resources are switched off. It leaves each call as it is. */
final class SwitchedOff extends ServerStreamTracer.Factory implements ServerInterceptor {
    static final SwitchedOff INSTANCE = new SwitchedOff();

    private SwitchedOff() {}

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        return next.startCall(call, headers);
    }

    @Override
    public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
        return new ServerStreamTracer() {};
    }
}
