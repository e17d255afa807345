package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.spi.Failure;
import io.grpc.Deadline;
import io.grpc.Status;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what the status with which an RPC ended counts as. */
final class RpcFailures {
    /** A client's own timer runs out a little before the server's, which began when the request arrived. */
    private static final long CLIENT_LEAD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** On a busy server the lead is longer, up to this part of the call's age. */
    private static final int LEAD_PARTS = 10;

    private static final long MAX_LEAD_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Made beforehand, since a call may have to end while the heap is full. */
    private static final Map<Status.Code, Failure> BY_CODE = Stream.of(Status.Code.values())
            .filter(code -> code != Status.Code.OK)
            .collect(Collectors.toUnmodifiableMap(code -> code, code -> new Failure(code.name(), blameFor(code))));

    private RpcFailures() {}

    private static Failure.Blame blameFor(Status.Code code) {
        return switch (code) {
            case DEADLINE_EXCEEDED -> Failure.Blame.DEADLINE;
            case UNKNOWN, INTERNAL, UNAVAILABLE, DATA_LOSS -> Failure.Blame.SERVER;
            default -> Failure.Blame.CLIENT;
        };
    }

    /** For a status that the app or a stop has chosen. */
    static @Nullable Failure of(Status.Code code) {
        return code == Status.Code.OK ? null : BY_CODE.get(code);
    }

    /**
     * For a call that ended without the app's having closed it. A client that gives up at its deadline sends a plain cancel, so
     * only the time tells the two apart.
     *
     * @param code what the transport says. A lost connection is {@code UNAVAILABLE}, and any other than that and a cancel is a status
     *     that the client is sent, as for a message that is too large
     */
    static @Nullable Failure ofUnanswered(Status.Code code, @Nullable Deadline deadline, ActiveCall call) {
        if (code != Status.Code.CANCELLED && code != Status.Code.UNAVAILABLE) {
            return of(code);
        }
        if (deadline == null) {
            return of(Status.Code.CANCELLED);
        }
        long lastedNanos = call.time().nanos();
        long leftAtCloseNanos = deadline.timeRemaining(TimeUnit.NANOSECONDS) + (call.ageNanos() - lastedNanos);
        long leadNanos = CLIENT_LEAD_NANOS + Math.min(lastedNanos / LEAD_PARTS, MAX_LEAD_NANOS);
        return of(leftAtCloseNanos <= leadNanos ? Status.Code.DEADLINE_EXCEEDED : Status.Code.CANCELLED);
    }
}
