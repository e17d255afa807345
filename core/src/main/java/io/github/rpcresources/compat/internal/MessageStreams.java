package io.github.rpcresources.compat.internal;

import io.github.rpcresources.spi.Probe;
import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.util.Optional;

/** Knows the classes of the streams in which grpc-java passes messages. None of them is public. */
public final class MessageStreams {
    private static final String PROTOBUF = "io.grpc.protobuf.lite.ProtoInputStream";

    private static final String PROTOBUF_MARSHALLERS = "io.grpc.protobuf.lite.ProtoLiteUtils$";

    static final Probe<Optional<Class<?>>> PROBE = Probe.of(
            "grpc-java",
            "Batching, where it is on, will copy each protobuf message once more",
            () -> Compatibility.isPresent("io.grpc.protobuf.lite.ProtoLiteUtils")
                    ? Optional.of(Reflection.type(PROTOBUF))
                    : Optional.empty());

    private MessageStreams() {}

    /** Protobuf's stream serialises straight into an array when read, but makes a buffer of its own when drained. */
    public static boolean isProtobufs(Class<?> stream) {
        return stream.getName().equals(PROTOBUF);
    }

    /** Returns whether the class is grpc-java's, so that no app can have declared its messages as that. */
    public static boolean isGrpcs(Class<?> stream) {
        return stream.getName().startsWith("io.grpc.");
    }

    /** Returns the size of a protobuf message, which remembers it, or -1 for any other. Another marshaller may have side effects. */
    public static <T> int protobufSize(MethodDescriptor.Marshaller<T> marshaller, T message) {
        if (!marshaller.getClass().getName().startsWith(PROTOBUF_MARSHALLERS)) {
            return -1;
        }
        try {
            return marshaller.stream(message).available();
        } catch (IOException | RuntimeException e) {
            return -1; // grpc-java asks again, and reports the failure.
        }
    }
}
