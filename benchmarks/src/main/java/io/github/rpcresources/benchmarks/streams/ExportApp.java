package io.github.rpcresources.benchmarks.streams;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.proto.ExportsGrpc;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.streams.StreamsSnapshot;
import io.grpc.Channel;
import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAccumulator;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.grpc.client.GrpcChannelFactory;

/**
 * A Spring app with 64 MB of direct memory. It answers {@code port}, {@code subscribers} and {@code peaks}, and starts work for
 * {@code upload port streams items itemBytes} and {@code broadcast items itemBytes everyNanos}.
 */
public final class ExportApp {
    private static final double MB = 1 << 20;

    private final Threads threads;
    private final ApplicationContext app;
    private final LongAccumulator mostUnsent = new LongAccumulator(Math::max, 0);
    private final LongAccumulator mostDirect = new LongAccumulator(Math::max, 0);

    /** What the app's handlers and uploads run on. */
    enum Threads {
        DEFAULT,
        VIRTUAL,
        POOL_OF_EIGHT
    }

    /** The most memory that the app has had, read every 5 ms. Only ours knows what is unsent. */
    record Peaks(String unsentMegabytes, String directMegabytes) {
        static Peaks of(Child app) {
            try {
                String[] words = app.ask("peaks").split(" ", -1);
                return new Peaks(words[0], words[1]);
            } catch (IOException noAnswer) {
                return new Peaks("", "the app died");
            }
        }
    }

    private ExportApp(boolean ours, boolean batching, Threads threads) {
        this.threads = threads;
        this.app = SpringApp.run(
                switch (threads) {
                    case DEFAULT -> List.of(ExportService.class);
                    case VIRTUAL -> List.of(ExportService.class, Virtual.class);
                    case POOL_OF_EIGHT -> List.of(ExportService.class, PoolOfEight.class);
                },
                Map.of(
                        "rpc-resources.enabled",
                        ours,
                        "rpc-resources.streams.backpressure",
                        true,
                        "rpc-resources.batching.enabled",
                        batching,
                        "logging.level.root",
                        "off"));
        // Stock would print thousands of errors, and the table says what came of them.
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {});
        RpcResources resources = ours ? app.getBean(RpcResources.class) : null;
        var unused = Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(() -> readMemory(resources), 0, 5, MILLISECONDS);
    }

    static Child launch(boolean ours, boolean batching, Threads threads) throws IOException {
        return SpringApp.launch(
                ExportApp.class,
                SpringApp.Dependencies.ALL,
                List.of("-XX:MaxDirectMemorySize=64m"),
                String.valueOf(ours),
                String.valueOf(batching),
                threads.name());
    }

    public static void main(String[] arguments) {
        Child.answer(
                new ExportApp(
                        Boolean.parseBoolean(arguments[0]),
                        Boolean.parseBoolean(arguments[1]),
                        Threads.valueOf(arguments[2]))::answer);
    }

    private void readMemory(@Nullable RpcResources resources) {
        if (resources != null) {
            var streams = (StreamsSnapshot)
                    Spi.of(resources).figures().section("streams").orElseThrow();
            mostUnsent.accumulate(streams.unsentBytes());
        }
        mostDirect.accumulate(PlatformDependent.usedDirectMemory());
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)
                .forEach(pool -> mostDirect.accumulate(pool.getMemoryUsed()));
    }

    private Object answer(List<String> words) {
        ExportService service = app.getBean(ExportService.class);
        return switch (words.get(0)) {
            case "port" -> SpringApp.grpcPort(app);
            case "subscribers" -> service.subscribers();
            case "peaks" ->
                (mostUnsent.get() == 0 ? "" : Figures.format(mostUnsent.get() / MB)) + " "
                        + Figures.format(mostDirect.get() / MB);
            case "upload" -> {
                for (int i = 0; i < Integer.parseInt(words.get(2)); i++) {
                    Channel channel = app.getBean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + words.get(1));
                    start(() -> new Writer(order(words.get(3), words.get(4)))
                            .sendInAPlainLoop(ExportsGrpc.newStub(channel).import_(new IgnoredReceipt())));
                }
                yield "started";
            }
            case "broadcast" -> {
                start(() -> service.broadcast(order(words.get(1), words.get(2)), Long.parseLong(words.get(3))));
                yield "started";
            }
            default -> throw new IllegalArgumentException("Unknown question: " + words);
        };
    }

    private void start(Runnable sender) {
        (threads == Threads.VIRTUAL ? new VirtualThreadTaskExecutor() : new SimpleAsyncTaskExecutor()).execute(sender);
    }

    private static Order order(String items, String itemBytes) {
        return Order.newBuilder()
                .setItems(Long.parseLong(items))
                .setItemBytes(Integer.parseInt(itemBytes))
                .build();
    }

    /** The server that reads an upload is the one to judge it. */
    private static final class IgnoredReceipt extends Counted<Receipt> {
        @Override
        public void onNext(Receipt receipt) {}
    }

    static final class Virtual implements GrpcServerExecutorProvider {
        private final Executor perTask = new VirtualThreadTaskExecutor("handler-");

        @Override
        public Executor getExecutor() {
            return perTask;
        }
    }

    static final class PoolOfEight implements GrpcServerExecutorProvider {
        private final Executor pool = Executors.newFixedThreadPool(8);

        @Override
        public Executor getExecutor() {
            return pool;
        }
    }
}
