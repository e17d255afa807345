package io.github.rpcresources.grpc;

import io.grpc.KnownLength;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * A heap copy of a request that is itself a stream, as it is in proxies and under {@code useInputStreamMessages}.
 * grpc-java closes the original as soon as {@code onMessage} returns, which is too soon for a call that may wait.
 */
final class BufferedRequestStream extends ByteArrayInputStream implements KnownLength {
    private BufferedRequestStream(byte[] bytes) {
        super(bytes);
    }

    /** Returns a request that stays usable: the same one, unless it is a stream of grpc-java's or the JDK's. */
    @SuppressWarnings("unchecked") // The app cannot have declared such a stream as anything but an InputStream.
    static <Q> Q keep(Q request) {
        if (!(request instanceof InputStream stream)
                || !stream.getClass().getName().matches("(io\\.grpc|java\\.io)\\..*")) {
            return request;
        }
        try (stream) {
            return (Q) new BufferedRequestStream(stream.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
