package io.github.rpcresources.benchmarks.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.grpc.Status;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Just enough HTTP/2 to make unary calls with empty messages. A flood from grpc-java's own client would take a good
 * part of the two cores that the server is being judged on.
 *
 * <p>It decodes no headers: a call that got a message succeeded, one that ended without was refused, and one that was
 * reset ran out of time. Its requests are too small ever to fill a flow-control window.
 */
public final class BareClient implements Closeable {
    private static final int DATA = 0;
    private static final int HEADERS = 1;
    private static final int RESET = 3;
    private static final int SETTINGS = 4;
    private static final int PING = 6;
    private static final int WINDOW_UPDATE = 8;
    private static final int END_STREAM = 1;
    private static final int ACK = 1;
    private static final int END_HEADERS = 4;
    private static final byte[] EMPTY_MESSAGE = new byte[5];

    private final Socket socket;
    private final DataOutputStream out;
    private final Map<Integer, Consumer<Status.Code>> open = new ConcurrentHashMap<>();
    private final Set<Integer> answered = new HashSet<>();
    private int lastStream = -1;

    public BareClient(int port) throws IOException {
        this.socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 1 << 16));
        out.write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
        write(SETTINGS, 0, 0, new byte[0]);
        write(WINDOW_UPDATE, 0, 0, ByteBuffer.allocate(4).putInt(1 << 30).array());
        flush();
        Thread reader = new Thread(this::readUntilClosed, "bare-client");
        reader.setDaemon(true);
        reader.start();
    }

    /** Buffers one call, until {@link #flush}. */
    synchronized void start(String method, long timeoutMicros, Consumer<Status.Code> ended) throws IOException {
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        String[] headers = {
            ":method",
            "POST",
            ":scheme",
            "http",
            ":authority",
            "localhost",
            ":path",
            "/" + method,
            "content-type",
            "application/grpc",
            "te",
            "trailers",
            "grpc-timeout",
            timeoutMicros + "u"
        };
        for (int i = 0; i < headers.length; i++) {
            if (i % 2 == 0) {
                block.write(0); // HPACK: a literal name and value, not indexed.
            }
            block.write(headers[i].length());
            block.writeBytes(headers[i].getBytes(US_ASCII));
        }
        lastStream += 2;
        open.put(lastStream, ended);
        write(HEADERS, END_HEADERS, lastStream, block.toByteArray());
        write(DATA, END_STREAM, lastStream, EMPTY_MESSAGE);
    }

    synchronized void flush() throws IOException {
        out.flush();
    }

    private synchronized void write(int type, int flags, int stream, byte[] payload) throws IOException {
        out.writeInt(payload.length << 8 | type);
        out.write(flags);
        out.writeInt(stream);
        out.write(payload);
    }

    private void readUntilClosed() {
        try (var in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16))) {
            while (true) {
                int lengthAndType = in.readInt();
                read(lengthAndType & 0xFF, in.readUnsignedByte(), in.readInt(), in.readNBytes(lengthAndType >>> 8));
            }
        } catch (IOException closed) {
            open.keySet().forEach(stream -> end(stream, Status.Code.UNAVAILABLE));
        }
    }

    private void read(int type, int flags, int stream, byte[] payload) throws IOException {
        if (type == DATA) {
            answered.add(stream);
        } else if (type == HEADERS && (flags & END_STREAM) != 0) {
            end(stream, answered.contains(stream) ? Status.Code.OK : Status.Code.RESOURCE_EXHAUSTED);
        } else if (type == RESET) {
            end(stream, Status.Code.DEADLINE_EXCEEDED);
        } else if ((type == SETTINGS || type == PING) && (flags & ACK) == 0) {
            write(type, ACK, 0, type == PING ? payload : new byte[0]);
            flush();
        }
    }

    private void end(int stream, Status.Code code) {
        answered.remove(stream);
        Consumer<Status.Code> ended = open.remove(stream);
        if (ended != null) {
            ended.accept(code);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
