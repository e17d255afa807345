package io.github.rpcresources.benchmarks.soak;

import com.google.protobuf.BytesValue;
import io.grpc.BindableService;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import reactor.core.scheduler.Schedulers;

/** Handlers that send more than the memory limit in a plain loop, and never ask whether the stream is ready. */
final class SoakedExports implements BindableService {
    private static final int MESSAGE_BYTES = 4096;

    @Override
    public ServerServiceDefinition bindService() {
        return ServerServiceDefinition.builder(Soak.EXPORTS)
                .addMethod(Soak.EXPORT, ServerCalls.asyncServerStreamingCall(SoakedExports::export))
                .addMethod(Soak.UNHELD_EXPORT, ServerCalls.asyncServerStreamingCall(SoakedExports::exportUnheld))
                .build();
    }

    private static void export(BytesValue request, StreamObserver<BytesValue> replies) {
        Soak.ignoreCancel(replies);
        sendAll(replies);
    }

    /** Reactor's parallel threads may not block, so only the memory limit can stop this sender. */
    private static void exportUnheld(BytesValue request, StreamObserver<BytesValue> replies) {
        Soak.ignoreCancel(replies);
        Schedulers.parallel().schedule(() -> sendAll(replies));
    }

    private static void sendAll(StreamObserver<BytesValue> replies) {
        for (int number = 0; number < Soak.EXPORTED; number++) {
            replies.onNext(Soak.message(number, MESSAGE_BYTES));
        }
        replies.onCompleted();
    }
}
