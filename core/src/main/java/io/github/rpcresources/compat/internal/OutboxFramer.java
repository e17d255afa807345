package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.set;

import io.grpc.Codec;
import io.grpc.Compressor;
import io.grpc.internal.MessageFramer;
import io.grpc.internal.StatsTraceContext;
import io.grpc.internal.WritableBuffer;
import io.grpc.internal.WritableBufferAllocator;
import java.io.InputStream;
import java.util.function.Function;

/**
 * Stands in for a stream's framer. That is below every interceptor, and below retries and hedging, so none of them can
 * tell that messages leave in batches. It extends the stock class only because a server's stream is declared to hold
 * one, and passes everything to the real one.
 */
final class OutboxFramer<W extends TransportStream.Writer> extends MessageFramer implements TransportStream.Sink {
    private final BatchingMembers members;
    private final MessageFramer stock;
    private final FrameTracers tracers;
    private final W writer;

    // Copies of the stock framer's settings, which only the sender changes and reads.
    private int sizeLimit;
    private boolean compressing;

    OutboxFramer(BatchingMembers members, MessageFramer stock, Function<TransportStream.Sink, W> newWriter) {
        super(
                (MessageFramer.Sink) get(members.framerSink, stock),
                (WritableBufferAllocator) get(members.framerAllocator, stock),
                StatsTraceContext.NOOP);
        this.members = members;
        this.stock = stock;
        this.tracers = new FrameTracers(members, (StatsTraceContext) get(members.framerTracers, stock));
        this.writer = newWriter.apply(this);
        copySettings();
        stock.flush();
    }

    W writer() {
        return writer;
    }

    private void copySettings() {
        int limit = (int) get(members.framerLimit, stock);
        sizeLimit = limit < 0 ? Integer.MAX_VALUE : limit;
        compressing = (boolean) get(members.framerCompresses, stock)
                && get(members.framerCompressor, stock) != Codec.Identity.NONE;
    }

    @Override
    public void writePayload(InputStream message) {
        writer.send(message);
    }

    /** grpc-java asks for this after every message, and the writer has seen to it. */
    @Override
    public void flush() {}

    @Override
    public boolean isClosed() {
        return stock.isClosed();
    }

    @Override
    public void close() {
        writer.beforeClose();
        stock.close();
    }

    @Override
    public void dispose() {
        writer.beforeClose();
        stock.dispose();
    }

    @Override
    public MessageFramer setCompressor(Compressor compressor) {
        stock.setCompressor(compressor);
        copySettings();
        return this;
    }

    @Override
    public MessageFramer setMessageCompression(boolean enabled) {
        stock.setMessageCompression(enabled);
        copySettings();
        return this;
    }

    @Override
    public void setMaxOutboundMessageSize(int bytes) {
        stock.setMaxOutboundMessageSize(bytes);
        copySettings();
    }

    @Override
    public int sizeLimit() {
        return sizeLimit;
    }

    @Override
    public boolean isCompressing() {
        return compressing;
    }

    @Override
    public void writeMessage(InputStream message) {
        stock.writePayload(message);
        stock.flush();
    }

    @Override
    public void writeFrames(byte[] frames, int length) {
        writeFrames(members, stock, tracers, frames, length);
    }

    static void writeFrames(
            BatchingMembers members, MessageFramer framer, FrameTracers tracers, byte[] frames, int length) {
        int last = (int) get(members.framerSequence, framer);
        int messages = tracers.sent(frames, length, last + 1);
        set(members.framerSequence, framer, last + messages);
        WritableBuffer buffer = ((WritableBufferAllocator) get(members.framerAllocator, framer)).allocate(length);
        buffer.write(frames, 0, length);
        ((MessageFramer.Sink) get(members.framerSink, framer)).deliverFrame(buffer, false, true, messages);
    }
}
