package io.github.rpcresources.grpc;

import io.github.rpcresources.compat.internal.TotalsTracer;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientStreamTracer;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;

/**
 * Finds a channel's event loops from the calls that they carry, and keeps those calls' load apart from served methods'.
 */
final class ClientTransportAccounting extends ClientStreamTracer.Factory implements ClientInterceptor {
    private final Ledger ledger;
    private final TrafficCounters load;

    ClientTransportAccounting(Ledger ledger) {
        this.ledger = ledger;
        this.load = ledger.transport().clientLoad();
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        return next.newCall(method, options.withStreamTracerFactory(this));
    }

    @Override
    public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
        load.countCall();
        return new Tracer();
    }

    private final class Tracer extends ClientStreamTracer implements TotalsTracer {
        @Override
        public void outboundHeaders() {
            ledger.noteTransportThread();
        }

        @Override
        public void inboundMessageRead(int sequence, long wireBytes, long uncompressedBytes) {
            load.countMessage(wireBytes);
        }

        @Override
        public void outboundMessageSent(int sequence, long wireBytes, long uncompressedBytes) {
            load.countMessage(wireBytes);
        }

        @Override
        public void received(int messages, int bytes) {
            load.countMessages(messages, bytes);
        }

        @Override
        public void sent(int messages, int bytes) {
            load.countMessages(messages, bytes);
        }
    }
}
