package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.compat.internal.Frames;
import io.github.rpcresources.compat.internal.MessageStreams;
import io.github.rpcresources.compat.internal.OutgoingStreams;
import io.github.rpcresources.compat.internal.SendQueue;
import io.github.rpcresources.compat.internal.TotalsTracer;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.streams.internal.NotHeld;
import io.github.rpcresources.streams.internal.Sender;
import io.github.rpcresources.streams.internal.StreamLimit;
import io.github.rpcresources.time.internal.Wait;
import io.grpc.ClientStreamTracer;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The requests of an outgoing call whose client streams. It is the call's stream tracer too, and so hears of each attempt.
 *
 * <p>Until there is a connection, grpc-java keeps requests as objects, and those count as unsent too. Only protobuf can tell a
 * message's size with no side effect. Any other counts as {@link #UNKNOWN_SIZE} meanwhile, and only under backpressure.
 */
final class OutgoingSendingHalf extends SendingHalf {
    private static final int UNKNOWN_SIZE = 1024;

    private final OutgoingStream<?, ?> call;
    private final AtomicInteger openAttempts = new AtomicInteger();
    private volatile boolean hadAttempt;
    private volatile boolean hidden;
    private volatile @Nullable SendQueue queue;

    /** What has been sent since the call last had a stream. Only the sender writes it. */
    private final AtomicLong keptBytes = new AtomicLong();

    private boolean counted;

    OutgoingSendingHalf(Engine engine, String method, @Nullable ActiveCall maker, OutgoingStream<?, ?> call) {
        super(engine, engine.backlogs().outgoing(method), maker);
        this.call = call;
    }

    @Override
    @Nullable
    SendQueue queue() {
        SendQueue known = queue;
        if (known != null || hidden) {
            return known;
        }
        OutgoingStreams.Destination found = OutgoingStreams.destinationOf(call.delegate());
        SendQueue current = found.queue();
        hidden = current == null && !found.connecting();
        queue = current;
        if (current != null && current.isGone()) {
            queue = null; // Its attempt may have closed already, and a retry would then never be found.
        }
        return current;
    }

    /** Call it between {@link #beforeSend} and the send. */
    <Q> void noteIfKept(MethodDescriptor<Q, ?> descriptor, Q message) {
        boolean connecting = queue() == null && mayStillDrain();
        if (!counted && !connecting) {
            counted = true;
            method.countStream(!hidden);
        }
        if (connecting) {
            int bytes = sizeOf(descriptor, message);
            keptBytes.addAndGet(bytes);
            backlog.wrote(bytes);
        } else if (keptBytes.get() != 0) {
            keptBytes.set(0);
        }
    }

    private <Q> int sizeOf(MethodDescriptor<Q, ?> descriptor, Q message) {
        int bytes = MessageStreams.protobufSize(descriptor.getRequestMarshaller(), message);
        if (bytes >= 0) {
            return Frames.PREFIX_BYTES + bytes;
        }
        return engine.backlogs().hasBackpressure() ? UNKNOWN_SIZE : 0;
    }

    @Override
    public long queuedBytes() {
        return queue() == null && mayStillDrain() ? keptBytes.get() : super.queuedBytes();
    }

    /** A retry's attempt begins as the last one ends. So with none open the call is over, although its close has yet to come. */
    @Override
    boolean mayStillDrain() {
        return !hidden && !(hadAttempt && openAttempts.get() == 0);
    }

    @Override
    @Nullable
    NotHeld whyNotHold(Sender sender, SenderWork work) {
        return sender.servesOthers(work.call()) ? NotHeld.SERVES_OTHER_STREAMS : call.whyResponsesRuleOutAHold();
    }

    /** A call connects on its executor, and a server that obeys flow control reads no more until its responses are handled. */
    @Override
    @Nullable
    Executor callbacksThatMustRun() {
        OutgoingStreams.Destination found = OutgoingStreams.destinationOf(call.delegate());
        return found.connecting() || call.isDuplex() ? found.callbacks() : null;
    }

    /** Whoever made the call counts as waiting for it already. */
    @Override
    Wait beginWait() {
        return Wait.NONE;
    }

    @Override
    public boolean end(StreamLimit limit) {
        return call.end(limit);
    }

    ClientStreamTracer.Factory tracers() {
        return new ClientStreamTracer.Factory() {
            @Override
            public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
                openAttempts.incrementAndGet();
                hadAttempt = true;
                return new Attempt();
            }
        };
    }

    private final class Attempt extends ClientStreamTracer implements TotalsTracer {
        @Override
        public void outboundMessageSent(int sequence, long wireBytes, long uncompressedBytes) {
            if (!hidden) {
                backlog.wrote(Frames.PREFIX_BYTES + wireBytes);
            }
        }

        @Override
        public void sent(int messages, int bytes) {
            backlog.wrote((long) Frames.PREFIX_BYTES * messages + bytes);
        }

        @Override
        public void received(int messages, int bytes) {}

        @Override
        public void streamClosed(Status status) {
            SendQueue last = queue;
            openAttempts.decrementAndGet();
            queue = null;
            if (last != null
                    && last.isGone()
                    && last.bytes() > 0
                    && engine.backlogs().hasBackpressure()) {
                // grpc-java leaves them queued if the server ends the call after the half-close.
                last.cancel(Status.CANCELLED.withDescription("The call ended before all its requests were sent"));
            }
            backlog.look();
            wakeSender();
        }
    }
}
