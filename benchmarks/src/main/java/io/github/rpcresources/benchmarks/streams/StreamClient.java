package io.github.rpcresources.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.streams.Caller.Probed;
import io.github.rpcresources.benchmarks.streams.Setup.Threads;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.Channel;
import io.grpc.ManagedChannelBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.grpc.client.ChannelBuilderOptions;
import org.springframework.grpc.client.GrpcChannelFactory;

/**
 * The client's process. It answers {@code connect port}, {@code counts}, and {@code seconds} or {@code probe} followed
 * by {@code work items itemBytes pageBytes streams}.
 */
public final class StreamClient implements Child.Answerer {
    private final IntFunction<Channel> channels;
    private final Supplier<Counts> counts;
    private @Nullable Caller caller;

    private StreamClient(IntFunction<Channel> channels, Supplier<Counts> counts) {
        this.channels = channels;
        this.counts = counts;
    }

    public static void main(String[] arguments) {
        Setup setup = Setup.parse(arguments);
        Child.answer(setup.spring() ? inSpring(setup) : bare(setup));
    }

    private static StreamClient inSpring(Setup setup) {
        Map<String, Object> properties = new HashMap<>(setup.properties());
        properties.put("spring.grpc.server.enabled", false);
        ApplicationContext app = SpringApp.run(List.of(), properties);
        ChannelBuilderOptions options = setup.threads() == Threads.DIRECT
                ? ChannelBuilderOptions.defaults().withCustomizer((target, builder) -> builder.directExecutor())
                : ChannelBuilderOptions.defaults();
        return new StreamClient(
                port -> app.getBean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + port, options),
                Instruments.of(setup, app, "client"));
    }

    private static StreamClient bare(Setup setup) {
        RpcResources resources = Instruments.bare(setup);
        return new StreamClient(
                port -> {
                    ManagedChannelBuilder<?> builder = Local.channel(port);
                    if (resources != null) {
                        GrpcResources grpc = GrpcResources.of(resources);
                        grpc.install(setup.batches() ? builder.executor(grpc.batchingExecutor()) : builder);
                    }
                    return builder.build();
                },
                Instruments.of(setup, resources));
    }

    @Override
    public Object answer(List<String> words) throws Exception {
        return switch (words.get(0)) {
            case "connect" -> {
                caller = new Caller(channels.apply(Integer.parseInt(words.get(1))));
                yield "connected";
            }
            case "counts" -> counts.get().line();
            case "seconds" -> requireNonNull(caller).seconds(work(words), order(words), streams(words));
            case "probe" -> {
                Probed probed = requireNonNull(caller).probe(work(words), order(words), streams(words));
                yield probed.seconds() + " " + probed.calls() + " " + probed.p99Millis();
            }
            default -> throw new IllegalArgumentException("Unknown question: " + words);
        };
    }

    private static Work work(List<String> words) {
        return Work.valueOf(words.get(1));
    }

    private static Order order(List<String> words) {
        return Order.newBuilder()
                .setItems(Long.parseLong(words.get(2)))
                .setItemBytes(Integer.parseInt(words.get(3)))
                .setPageBytes(Integer.parseInt(words.get(4)))
                .build();
    }

    private static int streams(List<String> words) {
        return Integer.parseInt(words.get(5));
    }
}
