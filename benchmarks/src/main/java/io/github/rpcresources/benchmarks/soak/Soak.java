package io.github.rpcresources.benchmarks.soak;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.protobuf.ProtoUtils;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/** The soak's methods and messages. */
final class Soak {
    static final int DOWNLOADED = 2000;
    static final int UPLOADED = 200;

    static final MethodDescriptor<BytesValue, BytesValue> UNARY = method("Unary", MethodType.UNARY);
    static final MethodDescriptor<BytesValue, BytesValue> DOWNLOAD = method("Download", MethodType.SERVER_STREAMING);
    static final MethodDescriptor<BytesValue, BytesValue> UPLOAD = method("Upload", MethodType.CLIENT_STREAMING);
    static final MethodDescriptor<BytesValue, BytesValue> CHAT = method("Chat", MethodType.BIDI_STREAMING);

    private Soak() {}

    private static MethodDescriptor<BytesValue, BytesValue> method(String name, MethodType type) {
        var bytes = ProtoUtils.marshaller(BytesValue.getDefaultInstance());
        return Calls.method(name).toBuilder(bytes, bytes).setType(type).build();
    }

    /** Returns a message that begins with its number. Most are small, and a few are too large to batch. */
    static BytesValue message(int number) {
        Random random = ThreadLocalRandom.current();
        int size = 4 + random.nextInt(random.nextInt(50) == 0 ? 60_000 : 100);
        return BytesValue.of(
                ByteString.copyFrom(ByteBuffer.allocate(size).putInt(number).array()));
    }

    static int numberOf(BytesValue message) {
        return message.getValue().asReadOnlyByteBuffer().getInt();
    }
}
