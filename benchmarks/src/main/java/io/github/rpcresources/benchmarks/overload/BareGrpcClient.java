package io.github.rpcresources.benchmarks.overload;

import static java.nio.charset.StandardCharsets.US_ASCII;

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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Just enough HTTP/2 to send small gRPC messages. A flood from grpc-java's own client would take a good part of the two
 * cores that the server is being judged on. What is sent stays in a buffer until {@link #flush}.
 *
 * <p>It decodes no headers: a request was refused if its call ended with no message for it. It sends too little ever to
 * fill a flow-control window.
 */
final class BareGrpcClient implements Closeable {
    private static final int STREAMS = 64;

    private static final int DATA = 0;
    private static final int HEADERS = 1;
    private static final int RESET = 3;
    private static final int SETTINGS = 4;
    private static final int PING = 6;
    private static final int WINDOW_UPDATE = 8;
    private static final int END_STREAM = 1;
    private static final int ACK = 1;
    private static final int END_HEADERS = 4;
    private static final int MESSAGE_PREFIX_BYTES = 5;

    private final Socket socket;
    private final DataOutputStream out;
    private final Map<Integer, Call> open = new ConcurrentHashMap<>();
    private final List<Call> streams = new ArrayList<>();
    private int lastId = -1;
    private int streamMessages;

    BareGrpcClient(int port) throws IOException {
        this.socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 1 << 16));
        out.write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
        write(SETTINGS, 0, 0, new byte[0]);
        write(WINDOW_UPDATE, 0, 0, ByteBuffer.allocate(4).putInt(1 << 30).array());
        flush();
        Thread reader = new Thread(this::readUntilClosed, "bare-grpc-client");
        reader.setDaemon(true);
        reader.start();
    }

    synchronized void call(Request request, long timeoutNanos, Consumer<Ending> ended) throws IOException {
        send(start(request, Math.max(1, timeoutNanos / 1000) + "u"), request, END_STREAM, ended);
    }

    /** Takes {@value #STREAMS} streams in turn. Each opens with its first message, and one that ends is not replaced. */
    synchronized void sendOnNextStream(Request request, Consumer<Ending> ended) throws IOException {
        if (streams.size() < STREAMS) {
            streams.add(start(request, "1H"));
        }
        send(streams.get(streamMessages++ % STREAMS), request, 0, ended);
    }

    synchronized void flush() throws IOException {
        out.flush();
    }

    private Call start(Request request, String timeout) throws IOException {
        ByteArrayOutputStream block = new ByteArrayOutputStream(160);
        header(block, ":method", "POST");
        header(block, ":scheme", "http");
        header(block, ":authority", "localhost");
        header(block, ":path", "/" + request.route().path);
        header(block, "content-type", "application/grpc");
        header(block, "te", "trailers");
        header(block, "grpc-timeout", timeout);
        String caller = request.caller();
        if (caller != null) {
            header(block, Request.CALLER_HEADER, caller);
        }
        lastId += 2;
        Call call = new Call(lastId);
        open.put(call.id, call);
        write(HEADERS, END_HEADERS, call.id, block.toByteArray());
        return call;
    }

    /** In HPACK's terms, a literal name and value that are not indexed. */
    private static void header(ByteArrayOutputStream block, String name, String value) {
        block.write(0);
        block.write(name.length());
        block.writeBytes(name.getBytes(US_ASCII));
        block.write(value.length());
        block.writeBytes(value.getBytes(US_ASCII));
    }

    private void send(Call call, Request request, int flags, Consumer<Ending> ended) throws IOException {
        if (call.expect(ended)) {
            byte[] job = request.job().toByteArray();
            ByteBuffer message = ByteBuffer.allocate(MESSAGE_PREFIX_BYTES + job.length);
            write(
                    DATA,
                    flags,
                    call.id,
                    message.put((byte) 0).putInt(job.length).put(job).array());
        }
    }

    private synchronized void write(int type, int flags, int id, byte[] payload) throws IOException {
        out.writeInt(payload.length << 8 | type);
        out.write(flags);
        out.writeInt(id);
        out.write(payload);
    }

    private void readUntilClosed() {
        try (var in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16))) {
            while (true) {
                int lengthAndType = in.readInt();
                read(lengthAndType & 0xFF, in.readUnsignedByte(), in.readInt(), in.readNBytes(lengthAndType >>> 8));
            }
        } catch (IOException closed) {
            open.keySet().forEach(id -> end(id, Ending.UNANSWERED));
        }
    }

    private void read(int type, int flags, int id, byte[] payload) throws IOException {
        if (type == DATA) {
            Call call = open.get(id);
            // The messages are so small that a frame holds whole ones.
            for (int at = 0; call != null && at < payload.length; ) {
                at += MESSAGE_PREFIX_BYTES + ByteBuffer.wrap(payload).getInt(at + 1);
                call.answer();
            }
        } else if (type == HEADERS && (flags & END_STREAM) != 0) {
            end(id, Ending.REFUSED);
        } else if (type == RESET) {
            end(id, Ending.UNANSWERED);
        } else if ((type == SETTINGS || type == PING) && (flags & ACK) == 0) {
            write(type, ACK, 0, type == PING ? payload : new byte[0]);
            flush();
        }
    }

    private void end(int id, Ending ofTheRest) {
        Call call = open.remove(id);
        if (call != null) {
            call.end(ofTheRest);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    /** The requests of one call that await their answers, oldest first. */
    private static final class Call {
        final int id;
        private final Queue<Consumer<Ending>> awaiting = new ArrayDeque<>(1);
        private @Nullable Ending ending;

        Call(int id) {
            this.id = id;
        }

        /** Returns false if the call has ended, and then the request ends in the same way. */
        synchronized boolean expect(Consumer<Ending> ended) {
            if (ending != null) {
                ended.accept(ending);
                return false;
            }
            return awaiting.add(ended);
        }

        synchronized void answer() {
            awaiting.remove().accept(Ending.ANSWERED);
        }

        synchronized void end(Ending ofTheRest) {
            ending = ofTheRest;
            awaiting.forEach(ended -> ended.accept(ofTheRest));
        }
    }
}
