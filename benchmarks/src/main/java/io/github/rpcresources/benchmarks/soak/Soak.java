package io.github.rpcresources.benchmarks.soak;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/** The soak's methods, messages and callers. */
final class Soak {
    static final int DOWNLOADED = 2000;
    static final int UPLOADED = 200;
    static final int EXPORTED = 2500;
    static final int STALL_TIMEOUT_MILLIS = 2500;

    static final Metadata.Key<String> CALLER = Metadata.Key.of("x-caller", Metadata.ASCII_STRING_MARSHALLER);
    static final String WEIGHTED_CALLER = "caller-0";
    static final String CPU_CAPPED_CALLER = "hungry";
    static final String RATE_CAPPED_CALLER = "chatty";

    static final String EXPORTS = "benchmarks.Exporting";
    static final String RELAYS = "benchmarks.Relaying";

    static final MethodDescriptor<BytesValue, BytesValue> UNARY = method(Calls.SERVICE, "Unary", MethodType.UNARY);
    static final MethodDescriptor<BytesValue, BytesValue> DOWNLOAD =
            method(Calls.SERVICE, "Download", MethodType.SERVER_STREAMING);
    static final MethodDescriptor<BytesValue, BytesValue> UPLOAD =
            method(Calls.SERVICE, "Upload", MethodType.CLIENT_STREAMING);
    static final MethodDescriptor<BytesValue, BytesValue> CHAT =
            method(Calls.SERVICE, "Chat", MethodType.BIDI_STREAMING);
    static final MethodDescriptor<BytesValue, BytesValue> EXPORT =
            method(EXPORTS, "Export", MethodType.SERVER_STREAMING);
    static final MethodDescriptor<BytesValue, BytesValue> UNHELD_EXPORT =
            method(EXPORTS, "UnheldExport", MethodType.SERVER_STREAMING);
    static final MethodDescriptor<BytesValue, BytesValue> RELAY = method(RELAYS, "Relay", MethodType.UNARY);
    static final MethodDescriptor<BytesValue, BytesValue> RELAYED = method(RELAYS, "Relayed", MethodType.UNARY);

    private Soak() {}

    private static MethodDescriptor<BytesValue, BytesValue> method(String service, String name, MethodType type) {
        var bytes = ProtoUtils.marshaller(BytesValue.getDefaultInstance());
        return MethodDescriptor.newBuilder(bytes, bytes)
                .setFullMethodName(service + "/" + name)
                .setType(type)
                .build();
    }

    /** Returns a message that begins with its number. Most are small, and a few are too large to batch. */
    static BytesValue message(int number) {
        Random random = ThreadLocalRandom.current();
        return message(number, 4 + random.nextInt(random.nextInt(50) == 0 ? 60_000 : 100));
    }

    static BytesValue message(int number, int size) {
        return BytesValue.of(
                ByteString.copyFrom(ByteBuffer.allocate(size).putInt(number).array()));
    }

    static int numberOf(BytesValue message) {
        return message.getValue().asReadOnlyByteBuffer().getInt();
    }

    /** Keeps {@code onNext} from throwing once the call is cancelled. */
    static void ignoreCancel(StreamObserver<BytesValue> replies) {
        ((ServerCallStreamObserver<BytesValue>) replies).setOnCancelHandler(() -> {});
    }
}
