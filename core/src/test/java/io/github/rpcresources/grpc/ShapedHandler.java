package io.github.rpcresources.grpc;

import io.github.rpcresources.testing.Rpc;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;

/** The handler of one call, which asks for requests as the stubs do and tells a witness what it sees. */
final class ShapedHandler extends ServerCall.Listener<byte[]> implements ServerCallHandler<byte[], byte[]> {
    static final String CONTEXT = "handler's context";
    private static final String PARTY = "handler";

    private final CallShape shape;
    private final Witness witness;
    private final List<byte[]> requests = new ArrayList<>();
    private volatile ServerCall<byte[], byte[]> call;
    private boolean sentHeaders;

    volatile boolean slotIsTaken;
    volatile boolean sawHalfClose;

    /** What a handler that works on after closing does meanwhile. */
    volatile Runnable furtherWork = () -> {};

    ShapedHandler(CallShape shape, Witness witness) {
        this.shape = shape;
        this.witness = witness;
    }

    @Override
    public ServerCall.Listener<byte[]> startCall(ServerCall<byte[], byte[]> started, Metadata headers) {
        call = started;
        witness.noteStart(PARTY);
        if (shape.getsALastCallback()) {
            Context.current().addListener(context -> witness.note(CONTEXT, "cancelled"), Runnable::run);
        }
        if (!shape.type().clientSendsOneMessage()) {
            work(CallShape.Step.START);
        }
        call.request(shape.type().clientSendsOneMessage() ? 2 : 1);
        return this;
    }

    @Override
    public void onMessage(byte[] request) {
        witness.noteHere(PARTY, "message " + Rpc.numberOf(request));
        if (shape.type().clientSendsOneMessage()) {
            requests.add(request);
            return;
        }
        work(CallShape.Step.MESSAGE);
        if (shape.type() == MethodType.BIDI_STREAMING && shape.handler() != CallShape.Handler.IS_CANCELLED) {
            send(Rpc.numberOf(request));
        }
        call.request(1);
    }

    @Override
    public void onHalfClose() {
        witness.noteHere(
                PARTY, "half-close with " + requests.stream().map(Rpc::numberOf).toList() + cancellation());
        work(CallShape.Step.HALF_CLOSE);
        if (shape.handler() == CallShape.Handler.ANSWERS) {
            answer();
        } else if (shape.handler() == CallShape.Handler.WORKS_ON_AFTER_CLOSING) {
            answer();
            furtherWork.run();
            // Nothing holds back the end of a call whose callback has returned to grpc-java.
            witness.noteHere(
                    PARTY, "works on" + (shape.has(CallShape.Interceptor.STAYS_ELSEWHERE) ? "" : cancellation()));
        }
        sawHalfClose = true;
    }

    @Override
    public void onComplete() {
        witness.noteLastCallback(PARTY, "complete");
    }

    @Override
    public void onCancel() {
        witness.noteLastCallback(PARTY, "cancel isCancelled=" + call.isCancelled());
    }

    private static String cancellation() {
        return " contextCancelled=" + Context.current().isCancelled();
    }

    /** Stands for the app's own code, which needs a slot. */
    private void work(CallShape.Step step) {
        if (slotIsTaken) {
            witness.note(PARTY, "has no slot in " + step);
        }
        if (step == shape.throwsIn()) {
            if (shape.handler() == CallShape.Handler.THROWS_ERROR) {
                throw new PlantedError(witness);
            }
            throw Status.DATA_LOSS.withDescription("planted").asRuntimeException();
        }
    }

    void answer() {
        Rpc.upTo(shape.type().serverSendsOneMessage() ? 1 : 3).forEach(i -> send(100 + i));
        call.close(Status.OK, Rpc.header("verdict", "fine"));
    }

    private void send(int number) {
        if (!sentHeaders) {
            sentHeaders = true;
            call.sendHeaders(new Metadata());
        }
        call.sendMessage(Rpc.numbered(number));
    }

    static final class PlantedError extends Error {
        private static final long serialVersionUID = 1;

        private final transient Witness witness;

        PlantedError(Witness witness) {
            this.witness = witness;
        }

        void noteUncaught() {
            witness.noteUncaught();
        }
    }
}
