package io.github.rpcresources.batching.internal;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.io.InputStream;

/** A server call whose responses go out in batches. It must wrap grpc-java's own call, inside no other interceptor. */
public final class BatchingServerCall<Q, R> extends SimpleForwardingServerCall<Q, R> {
    private final GrpcInternals internals;
    private final Wire wire;
    private final StreamStats stats;
    private final Outbox outbox;
    private final int sizeLimit;

    // Like the call's own state, these rely on the app not overlapping its calls.
    private boolean open;
    private boolean compressed;

    private BatchingServerCall(ServerCall<Q, R> call, Batching batching, Wire wire, StreamStats stats) {
        super(call);
        this.internals = batching.internals();
        this.wire = wire;
        this.stats = stats;
        this.outbox = new Outbox(batching.maxBytes, stats, this::write);
        this.sizeLimit = wire.outboundSizeLimit();
        call.setOnReadyThreshold(batching.readyThresholdBytes());
    }

    /**
     * Starts read-ahead if the client streams. Returns a batching call if the server does, and otherwise the same call.
     */
    public static <Q, R> ServerCall<Q, R> attach(
            Batching batching, ServerCall<Q, R> call, String name, DrainListener listener) {
        StreamStats stats = batching.serverStats().get(name);
        GrpcInternals internals = batching.internals();
        Wire wire = internals.isBare(call) ? internals.wireOf(call) : null;
        if (wire == null) {
            stats.note(internals.isBare(call) ? StockReason.TRANSPORT : StockReason.WRAPPED_SERVER_CALL);
            return call;
        }
        MethodType type = call.getMethodDescriptor().getType();
        if (!type.clientSendsOneMessage() && batching.readAheadBytes > 0) {
            wire.readInto(source -> new Inbox(source, batching.readAheadBytes, stats, listener));
        }
        return type.serverSendsOneMessage() ? call : new BatchingServerCall<>(call, batching, wire, stats);
    }

    /**
     * Sends what a callback left behind. Call it whenever one ends: if it threw, or the next request cannot be parsed,
     * grpc-java closes the stream without passing through here.
     */
    public void callbackEnded() {
        outbox.flushUnlessHeld(FlushCause.CALLBACK);
    }

    @Override
    public void setCompression(String compressor) {
        super.setCompression(compressor);
        compressed = !compressor.equals("identity");
    }

    @Override
    public void sendHeaders(Metadata headers) {
        super.sendHeaders(headers);
        open = true;
    }

    @Override
    public void sendMessage(R message) {
        if (open && !compressed) {
            pack(message);
            return;
        }
        super.sendMessage(message);
        stats.note(StockReason.COMPRESSED);
        stats.countUnbatched();
    }

    private void pack(R message) {
        try {
            InputStream body = getMethodDescriptor().streamResponse(message);
            int length = Batch.knownLength(body);
            if (outbox.accepts(length, sizeLimit)) {
                outbox.add(body, length, wire.eventLoop());
            } else {
                internals.sendAlone(delegate(), body);
            }
        } catch (RuntimeException e) {
            outbox.flush(FlushCause.CLOSE);
            internals.failSend(delegate(), e);
        } catch (Error e) {
            close(Status.CANCELLED.withDescription("Server sendMessage() failed with Error"), new Metadata());
            throw e;
        }
    }

    private void write(Batch batch) {
        if (isCancelled()) {
            return; // Nobody would get it, and grpc-java 1.63.0 leaks a buffer written to a stream that is gone.
        }
        try {
            wire.write(batch.bytes(), 0, batch.size());
        } catch (RuntimeException | Error e) {
            // Perhaps on the event loop, with no caller to tell. The call must not go on with a gap in it.
            internals.failSend(delegate(), e);
        }
    }

    @Override
    public void close(Status status, Metadata trailers) {
        open = false;
        outbox.flush(FlushCause.CLOSE);
        super.close(status, trailers);
    }
}
