package io.github.rpcresources.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Supplier;
import com.google.common.base.Suppliers;
import com.google.protobuf.BytesValue;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.context.ApplicationContext;
import org.springframework.grpc.client.GrpcChannelFactory;

/**
 * Passes a call on to a second method of the same server. The request says who the first caller was, and the second
 * method answers {@code DATA_LOSS} unless that name has come in the caller's header too.
 */
final class SoakedRelay implements BindableService {
    final LongAdder callersPassedOn = new LongAdder();

    /** The server has no port until it has started. */
    private final Supplier<Channel> self;

    SoakedRelay(ApplicationContext app, GrpcChannelFactory channels) {
        this.self = Suppliers.memoize(() -> channels.createChannel("127.0.0.1:" + SpringApp.grpcPort(app)));
    }

    @Override
    public ServerServiceDefinition bindService() {
        return ServerServiceDefinition.builder(Soak.RELAYS)
                .addMethod(Soak.RELAY, ServerCalls.asyncUnaryCall(this::relay))
                .addMethod(Soak.RELAYED, this::checkCaller)
                .build();
    }

    private void relay(BytesValue caller, StreamObserver<BytesValue> reply) {
        Soak.ignoreCancel(reply);
        ClientCalls.asyncUnaryCall(
                requireNonNull(self.get()).newCall(Soak.RELAYED, CallOptions.DEFAULT), caller, reply);
    }

    private ServerCall.Listener<BytesValue> checkCaller(ServerCall<BytesValue, BytesValue> call, Metadata headers) {
        return ServerCalls.<BytesValue, BytesValue>asyncUnaryCall((caller, reply) -> {
                    if (caller.getValue().toStringUtf8().equals(headers.get(Soak.CALLER))) {
                        callersPassedOn.increment();
                        reply.onNext(Soak.message(0));
                        reply.onCompleted();
                    } else {
                        reply.onError(Status.DATA_LOSS
                                .withDescription("The caller was not passed on")
                                .asException());
                    }
                })
                .startCall(call, headers);
    }
}
