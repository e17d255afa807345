package io.github.rpcresources.benchmarks.soak;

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
import java.util.Random;
import java.util.Set;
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
            List.of(Soak.UNARY, Soak.UNARY, Soak.UNARY, Soak.UNARY, Soak.DOWNLOAD, Soak.UPLOAD, Soak.CHAT);

    private final Channel channel;
    private final LeakWatch leaks = new LeakWatch();
    private final LongAdder wrong = new LongAdder();
    private final Set<MethodDescriptor<?, ?>> succeeded = ConcurrentHashMap.newKeySet();

    private UnrulyClient(Channel channel) {
        this.channel = channel;
    }

    /**
     * Given {@code run SECONDS}, it answers with how many calls went wrong or leaked. Given {@code die SECONDS}, it
     * halts in mid-call.
     */
    public static void main(String[] arguments) {
        ManagedChannelBuilder<?> builder = Local.channel(Integer.parseInt(arguments[0]));
        GrpcResources.of(RpcResources.builder()
                        .batching(batching -> batching.enabled(true))
                        .build())
                .install(builder);
        UnrulyClient client = new UnrulyClient(builder.build());
        Child.answer(words -> {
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
            return client.wrong.sum() + client.leaks.reports();
        });
    }

    private void callFor(int seconds) {
        Semaphore inFlight = new Semaphore(12);
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds); System.nanoTime() - end < 0; ) {
            inFlight.acquireUninterruptibly();
            call(inFlight::release);
            LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(8) == 0 ? 30_000_000 : 0);
        }
        inFlight.acquireUninterruptibly(12);
    }

    private void call(Runnable ended) {
        Random random = ThreadLocalRandom.current();
        var method = METHODS.get(random.nextInt(METHODS.size()));
        boolean stalls = random.nextInt(20) == 0;
        Metadata headers = new Metadata();
        headers.put(
                Metadata.Key.of("x-caller", Metadata.ASCII_STRING_MARSHALLER),
                "caller-" + random.nextInt(random.nextBoolean() ? 3 : 1_000_000));
        headers.put(
                Metadata.Key.of("x-priority", Metadata.ASCII_STRING_MARSHALLER),
                random.nextBoolean() ? "high" : "unheard of");
        int deadlineMillis = stalls ? 500 : random.nextInt(10) == 0 ? random.nextInt(20) : 20_000;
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
                                && deadlineMillis == 20_000
                                && !String.valueOf(status.getDescription()).contains("past its timeout");
                        wrong.add(lost || hung ? 1 : 0);
                        if (status.isOk()) {
                            succeeded.add(method);
                        }
                        ended.run();
                    }
                },
                headers);
        call.request(1);
        IntStream.range(0, method.getType().clientSendsOneMessage() ? 1 : Soak.UPLOADED)
                .forEach(i -> call.sendMessage(Soak.message(i)));
        call.halfClose();
        if (random.nextInt(10) == 0) {
            CompletableFuture.delayedExecutor(random.nextInt(10), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> call.cancel("Changed its mind", null));
        }
    }
}
