package io.github.rpcresources.benchmarks.streams;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Futures;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.proto.ExportsGrpc;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.grpc.ManagedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** Unary calls on a connection of their own, 200 a second until they are stopped. Each has five seconds. */
final class UnaryProbe {
    private final ManagedChannel channel;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final List<Future<Receipt>> calls = new ArrayList<>();

    UnaryProbe(int port) {
        this.channel = Local.channel(port).build();
        var stub = ExportsGrpc.newFutureStub(channel);
        Futures.getUnchecked(stub.nothing(Receipt.getDefaultInstance()));
        var unused = timer.scheduleAtFixedRate(
                () -> calls.add(stub.withDeadlineAfter(5, SECONDS).nothing(Receipt.getDefaultInstance())),
                0,
                5,
                MILLISECONDS);
    }

    /** Returns how many succeeded, of how many. */
    String stop() throws InterruptedException {
        timer.shutdown();
        Figures.check(timer.awaitTermination(10, SECONDS), "The unary calls did not stop");
        int failed = 0;
        for (Future<Receipt> call : calls) {
            try {
                call.get();
            } catch (ExecutionException e) {
                failed++;
            }
        }
        channel.shutdownNow();
        return (calls.size() - failed) + " of " + calls.size();
    }
}
