package io.github.rpcresources.grpc;

import io.github.rpcresources.compat.internal.MessageStreams;
import io.grpc.Context;
import io.grpc.Detachable;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.PrototypeMarshaller;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A heap copy of a request that is itself a stream, as it is in proxies and under {@code useInputStreamMessages}.
 * grpc-java closes a message's stream as soon as {@code onMessage} returns, which is too soon for a call that may wait.
 */
final class BufferedRequestStream extends BufferedInputStream implements KnownLength {
    private BufferedRequestStream(byte[] bytes) {
        super(new ByteArrayInputStream(bytes));
    }

    /** Returns a request that stays usable: the same one, unless the app can have declared it only as a type of ours. */
    static @Nullable Object keep(@Nullable Object request) {
        if (!(request instanceof InputStream stream)
                || !(stream.getClass() == BufferedInputStream.class || MessageStreams.isGrpcs(stream.getClass()))) {
            return request;
        }
        try (stream) {
            return new BufferedRequestStream(stream.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Parses a request that may go on reading its stream later. That stream then stays open until the call ends. */
    static <T> T parseToKeep(Marshaller<T> marshaller, InputStream message) {
        if (marshaller instanceof PrototypeMarshaller || !(message instanceof Detachable detachable)) {
            return marshaller.parse(message);
        }
        InputStream own = detachable.detach();
        boolean unread = false;
        try {
            T request = marshaller.parse(own);
            unread = own.available() > 0;
            return request;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (unread) {
                Context.current().addListener(ended -> close(own), Runnable::run);
            } else {
                close(own);
            }
        }
    }

    private static void close(InputStream stream) {
        try {
            stream.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
