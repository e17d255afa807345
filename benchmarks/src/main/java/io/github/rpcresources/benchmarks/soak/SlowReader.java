package io.github.rpcresources.benchmarks.soak;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.BytesValue;
import io.github.rpcresources.benchmarks.harness.Local;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;

/**
 * Reads {@link SoakedExports}, one at a time. It is a stock client with a small window, so what it has not read stays
 * on the server. One thread at a time may use it.
 */
final class SlowReader {
    private static final int WINDOW_BYTES = 64 << 10;

    private final Channel channel;
    private long completed;
    private long wrong;

    SlowReader(int port) {
        this.channel = Local.channel(port, WINDOW_BYTES).build();
    }

    /** In turn, it falls a little behind, stalls past the stall timeout, and stalls a sender that cannot be held. */
    void readFor(int seconds) {
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds); System.nanoTime() - end < 0; ) {
            read(Soak.EXPORT, 200);
            read(Soak.EXPORT, Soak.STALL_TIMEOUT_MILLIS + 1500);
            read(Soak.UNHELD_EXPORT, 500);
        }
    }

    /** Returns how many exports it has read to the end. */
    long completed() {
        return completed;
    }

    /** Returns how many messages were missing or out of order, and how many exports hung. */
    long wrong() {
        return wrong;
    }

    private void read(MethodDescriptor<BytesValue, BytesValue> method, int stallMillis) {
        Iterator<BytesValue> replies = ClientCalls.blockingServerStreamingCall(
                channel, method, CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS), Soak.message(0));
        int received = 0;
        try {
            while (replies.hasNext()) {
                wrong += Soak.numberOf(replies.next()) == received++ ? 0 : 1;
                if (received == 1) {
                    Uninterruptibles.sleepUninterruptibly(stallMillis, TimeUnit.MILLISECONDS);
                }
            }
            wrong += Math.abs(Soak.EXPORTED - received);
            completed++;
        } catch (StatusRuntimeException e) {
            // The server may refuse an export or end it for a limit, and the operator may cancel it.
            Status.Code code = e.getStatus().getCode();
            if (code != Status.Code.RESOURCE_EXHAUSTED && code != Status.Code.CANCELLED) {
                System.err.println("An export ended with " + e.getStatus());
                wrong++;
            }
        }
    }
}
