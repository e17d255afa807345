package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.FloodedServer.CRITICAL;
import static io.github.rpcresources.benchmarks.overload.FloodedServer.LOW;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.OpenLoop;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A warm server process, and the loads that can be aimed at it. */
final class Target implements Closeable {
    static final int CRITICAL_PER_SECOND = 200;
    private static final Duration DEADLINE = Duration.ofMillis(250);

    final String name;
    private final Child process;
    private @Nullable ManagedChannel channel;

    /** Has the JIT compile every path, refusals included, on a server and limiter that are then thrown away. */
    Target(String name) throws IOException {
        this.name = name;
        this.process = new Child(FloodedServer.class, name);
        serve("cheap");
        for (int round = 0; round < 12; round++) {
            double compiling = process.compilingSeconds();
            Calls.closedLoop(
                    channel(),
                    () -> ThreadLocalRandom.current().nextInt(10) == 0 ? CRITICAL : LOW,
                    round % 2 == 0 ? 200 : 4,
                    1.5);
            if (round > 3 && process.compilingSeconds() - compiling < 0.3) {
                break;
            }
        }
    }

    void serve(String work) throws IOException {
        if (channel != null) {
            channel.shutdownNow();
        }
        channel = Local.channel(Integer.parseInt(process.ask("serve", work)))
                .directExecutor()
                .disableRetry()
                .build();
    }

    private Channel channel() {
        return requireNonNull(channel);
    }

    double bestGoodput() {
        return IntStream.of(4, 8, 16, 32)
                .mapToDouble(inFlight -> Calls.closedLoop(channel(), () -> LOW, inFlight, 1.5))
                .max()
                .orElseThrow();
    }

    /** Returns critical calls at their fixed rate, and low ones to make up the total. */
    static OpenLoop mix(double perSecond, double seconds) {
        return new OpenLoop()
                .add(CRITICAL, CRITICAL_PER_SECOND, 0, seconds)
                .add(LOW, perSecond - CRITICAL_PER_SECOND, 0, seconds);
    }

    List<OpenLoop.Call> run(OpenLoop load) {
        return load.run(channel(), DEADLINE);
    }

    String footprint() throws IOException {
        String[] figures = process.ask("footprint").split(" ", -1);
        return Figures.format(Double.parseDouble(figures[0])) + " MB, " + figures[1] + " threads";
    }

    @Override
    public void close() throws IOException {
        requireNonNull(channel).shutdownNow();
        process.close();
    }
}
