package io.github.rpcresources.benchmarks.overload;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.benchmarks.overload.Outcomes.Outcome;
import io.github.rpcresources.benchmarks.overload.Schedule.Arrival;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Sends requests on schedule, whatever becomes of earlier ones. Latency and the deadline both count from when a request
 * should have been sent, so a generator that falls behind hides nothing.
 */
final class OpenLoop {
    /** The generator shares the server's cores, so it wakes no more often than this and sends all that is due. */
    private static final long TICK_NANOS = 1_000_000;

    private OpenLoop() {}

    /** Returns once every request has ended, or the last deadline has passed. */
    static Outcomes run(Schedule schedule, BareGrpcClient grpc, BareHttpClient http) throws IOException {
        List<Arrival> arrivals = schedule.inOrder();
        long lastExpiry =
                arrivals.stream().mapToLong(Arrival::expiryNanos).max().orElseThrow();
        AtomicReferenceArray<Outcome> outcomes = new AtomicReferenceArray<>(arrivals.size());
        CountDownLatch allEnded = new CountDownLatch(arrivals.size());
        long start = System.nanoTime();
        for (int i = 0; i < arrivals.size(); i++) {
            int index = i;
            Arrival arrival = arrivals.get(i);
            long due = start + arrival.dueNanos();
            while (due - System.nanoTime() > 0) {
                grpc.flush();
                LockSupport.parkNanos(Math.max(TICK_NANOS, due - System.nanoTime()));
            }
            Consumer<Ending> ended = ending -> {
                outcomes.set(index, new Outcome(arrival, ending, System.nanoTime() - due));
                allEnded.countDown();
            };
            Request request = arrival.request();
            switch (request.route()) {
                case HTTP, CRITICAL_HTTP -> http.get(request, ended);
                case STREAM -> grpc.sendOnNextStream(request, ended);
                default -> grpc.call(request, start + arrival.expiryNanos() - System.nanoTime(), ended);
            }
        }
        grpc.flush();
        boolean unused = Uninterruptibles.awaitUninterruptibly(
                allEnded, start + lastExpiry - System.nanoTime(), TimeUnit.NANOSECONDS);
        return new Outcomes(IntStream.range(0, arrivals.size())
                .mapToObj(i -> Objects.requireNonNullElseGet(
                        outcomes.get(i), () -> new Outcome(arrivals.get(i), Ending.UNANSWERED, Long.MAX_VALUE)))
                .toList());
    }
}
