package io.github.rpcresources.benchmarks.soak;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** A client process that makes calls of every kind, and cancels, stalls and hurries some of them. */
public final class UnrulyClient {
    private static final List<MethodDescriptor<BytesValue, BytesValue>> METHODS =
            List.of(Soak.UNARY, Soak.UNARY, Soak.UNARY, Soak.UNARY, Soak.RELAY, Soak.DOWNLOAD, Soak.UPLOAD, Soak.CHAT);
    private static final Metadata.Key<byte[]> LOAD_REPORT =
            Metadata.Key.of("endpoint-load-metrics-bin", Metadata.BINARY_BYTE_MARSHALLER);

    /** A call that misses this deadline has hung. */
    private static final int PATIENT_MILLIS = 20_000;

    private final Channel channel;
    private final SlowReader slowReader;
    private final LongAdder loadReports = new LongAdder();
    private final LeakWatch leaks = new LeakWatch();
    private final LongAdder wrong = new LongAdder();
    private final Set<MethodDescriptor<?, ?>> succeeded = ConcurrentHashMap.newKeySet();

    private UnrulyClient(Channel channel, SlowReader slowReader) {
        this.channel = channel;
        this.slowReader = slowReader;
    }

    /**
     * Given {@code run SECONDS}, it answers with how many calls went wrong or leaked. Given {@code die SECONDS}, it
     * halts in mid-call. It also answers {@code features}.
     */
    public static void main(String[] arguments) {
        int port = Integer.parseInt(arguments[0]);
        ManagedChannelBuilder<?> builder = Local.channel(port);
        GrpcResources.of(RpcResources.builder()
                        .batching(batching -> batching.enabled(true))
                        .build())
                .install(builder);
        UnrulyClient client = new UnrulyClient(builder.build(), new SlowReader(port));
        Child.answer(words -> {
            if (words.get(0).equals("features")) {
                return FeatureCounts.toLine(new TreeMap<>(Map.of(
                        "Exports read to the end", client.slowReader.completed(),
                        "RPCs with a load report", client.loadReports.sum())));
            }
            int seconds = Integer.parseInt(words.get(1));
            if (words.get(0).equals("die")) {
                var unused = CompletableFuture.runAsync(() -> client.callFor(2 * seconds));
                CompletableFuture.delayedExecutor(seconds, TimeUnit.SECONDS, Runnable::run)
                        .execute(() -> Runtime.getRuntime().halt(9));
                return "dying";
            }
            client.succeeded.clear();
            client.callFor(seconds);
            Figures.check(client.succeeded.containsAll(METHODS), "Some kind of call never succeeded");
            System.gc();
            return client.wrong.sum() + client.slowReader.wrong() + client.leaks.reports();
        });
    }

    private void callFor(int seconds) {
        CompletableFuture<?> reading =
                CompletableFuture.runAsync(() -> slowReader.readFor(seconds), task -> new Thread(task).start());
        Semaphore inFlight = new Semaphore(12);
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds); System.nanoTime() - end < 0; ) {
            inFlight.acquireUninterruptibly();
            call(inFlight::release);
            LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(8) == 0 ? 30_000_000 : 0);
        }
        inFlight.acquireUninterruptibly(12);
        reading.join();
    }

    /** Two callers have caps, three more call often, and the rest are nearly all new. */
    private static String someCaller(Random random) {
        return switch (random.nextInt(20)) {
            case 0 -> Soak.CPU_CAPPED_CALLER;
            case 1 -> Soak.RATE_CAPPED_CALLER;
            default -> "caller-" + random.nextInt(random.nextBoolean() ? 3 : 1_000_000);
        };
    }

    private void call(Runnable ended) {
        Random random = ThreadLocalRandom.current();
        var method = METHODS.get(random.nextInt(METHODS.size()));
        boolean stalls = random.nextInt(20) == 0;
        Metadata headers = new Metadata();
        String caller = someCaller(random);
        headers.put(Soak.CALLER, caller);
        headers.put(
                Metadata.Key.of("x-priority", Metadata.ASCII_STRING_MARSHALLER),
                random.nextBoolean() ? "high" : "unheard of");
        // One costly call can keep a stream of the CPU-capped caller waiting for many seconds, which is no hang.
        boolean mayWaitLong = stalls || caller.equals(Soak.CPU_CAPPED_CALLER);
        int deadlineMillis = mayWaitLong ? 500 : random.nextInt(10) == 0 ? random.nextInt(20) : PATIENT_MILLIS;
        ClientCall<BytesValue, BytesValue> call =
                channel.newCall(method, CallOptions.DEFAULT.withDeadlineAfter(deadlineMillis, TimeUnit.MILLISECONDS));
        int expected = method == Soak.DOWNLOAD ? Soak.DOWNLOADED : method == Soak.CHAT ? Soak.UPLOADED : 1;
        call.start(
                new ClientCall.Listener<BytesValue>() {
                    private int received;

                    @Override
                    public void onMessage(BytesValue message) {
                        wrong.add(Soak.numberOf(message) == received++ ? 0 : 1);
                        if (!stalls) {
                            call.request(1);
                        }
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        boolean lost =
                                status.getCode() == Status.Code.DATA_LOSS || (status.isOk() && received != expected);
                        boolean hung = status.getCode() == Status.Code.DEADLINE_EXCEEDED
                                && deadlineMillis == PATIENT_MILLIS
                                && !String.valueOf(status.getDescription()).contains("past its timeout");
                        boolean reported = trailers.containsKey(LOAD_REPORT);
                        loadReports.add(reported ? 1 : 0);
                        if (lost || hung || (status.isOk() && !reported)) {
                            System.err.printf(
                                    "%s of %s went wrong after %d messages: %s, %s%n",
                                    method.getBareMethodName(), caller, received, status, trailers);
                            wrong.increment();
                        }
                        if (status.isOk()) {
                            succeeded.add(method);
                        }
                        ended.run();
                    }
                },
                headers);
        call.request(1);
        if (method == Soak.RELAY) {
            call.sendMessage(BytesValue.of(ByteString.copyFromUtf8(caller)));
        } else {
            IntStream.range(0, method.getType().clientSendsOneMessage() ? 1 : Soak.UPLOADED)
                    .forEach(i -> call.sendMessage(Soak.message(i)));
        }
        call.halfClose();
        if (random.nextInt(10) == 0) {
            CompletableFuture.delayedExecutor(random.nextInt(10), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> call.cancel("Changed its mind", null));
        }
    }
}
