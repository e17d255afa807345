package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.StopReason;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;

/**
 * Ends a call for a budget or an operator. The client gets a status that says why, and the app sees a cancel.
 *
 * <p>A {@code ServerCall} is for one thread at a time. The call's fate has already shut the app out, so this only has to
 * wait for a write that was under way.
 */
final class CallStop implements Runnable {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final ServerWiring wiring;
    private final TrackedCall<?, ?> call;
    private final CallTracer tracer;
    private final Status status;

    CallStop(ServerWiring wiring, TrackedCall<?, ?> call, CallTracer tracer, StopReason reason) {
        this.wiring = wiring;
        this.call = call;
        this.tracer = tracer;
        this.status = statusFor(reason)
                .withDescription(
                        "The call " + reason.describe(call.active.plan().budget()) + " ("
                                + wiring.refusals().where(call) + ")");
    }

    private static Status statusFor(StopReason reason) {
        return switch (reason) {
            case TIMEOUT -> Status.DEADLINE_EXCEEDED;
            case MAX_CPU -> Status.RESOURCE_EXHAUSTED;
            case OPERATOR -> Status.CANCELLED;
        };
    }

    @Override
    public void run() {
        call.active.billAsWaste();
        // Were the cause a timeout, grpc-java would reset the stream, and the client would never get the status.
        tracer.cancelContext(new CancellationException(status.getDescription()));
        call.returnSlot();
        closeWhenQuiet();
    }

    private void closeWhenQuiet() {
        if (call.isWriting()) {
            wiring.engine().threads().endLater(RETRY_NANOS, this::closeWhenQuiet);
            return;
        }
        Metadata trailers = new Metadata();
        trailers.put(RefusalStatus.PUSHBACK, "-1");
        call.delegate().close(status, trailers);
    }
}
