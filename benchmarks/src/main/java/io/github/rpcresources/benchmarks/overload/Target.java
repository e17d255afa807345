package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.FloodedServer.CRITICAL;
import static io.github.rpcresources.benchmarks.overload.FloodedServer.LOW;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.BareClient;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.OpenLoop;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A warm server process, and the loads that can be aimed at it. */
final class Target implements Closeable {
    static final int CRITICAL_PER_SECOND = 200;
    private static final Duration DEADLINE = Duration.ofMillis(250);

    final String name;
    private final Child process;
    private @Nullable ManagedChannel channel;
    private int port;

    /** Has the JIT compile every path, refusals included, on a server and limiter that are then thrown away. */
    Target(String name) throws IOException {
        this.name = name;
        this.process = new Child(FloodedServer.class, name);
        boolean floodable = !name.equals("stock");
        for (int round = 0; round < (floodable ? 12 : 5); round++) {
            boolean slow = round % 4 == 1; // The other rounds leave CPU free for the compilers.
            serve(slow ? "cpu" : "warm-up");
            double compiling = process.compilingSeconds();
            run(mix(slow ? 400 : 1500, 1));
            run(mix((slow ? 700 : 2000) * (floodable ? 3 : 1), 2));
            if (round > 5 && !slow && process.compilingSeconds() - compiling < 0.4) {
                break;
            }
        }
    }

    void serve(String work) throws IOException {
        if (channel != null) {
            channel.shutdownNow();
        }
        port = Integer.parseInt(process.ask("serve", work));
        channel = Local.channel(port).directExecutor().disableRetry().build();
    }

    private Channel channel() {
        return requireNonNull(channel);
    }

    /** Takes the best of closed loops of several widths, and then of open loops at rates around that. */
    double bestGoodput(String work) throws IOException {
        serve("warm-up");
        Calls.warmUp(process, channel(), () -> LOW);
        serve(work);
        double closed = IntStream.of(4, 8, 16, 4, 8, 16)
                .mapToDouble(inFlight -> Calls.closedLoop(channel(), () -> LOW, inFlight, 1.5))
                .max()
                .orElseThrow();
        return DoubleStream.of(1, 1.04).map(times -> goodputAt(times * closed)).reduce(closed, Math::max);
    }

    private double goodputAt(double perSecond) {
        List<OpenLoop.Call> calls = run(mix(perSecond, 2));
        double seconds = calls.stream()
                        .mapToLong(call -> call.dueNanos + call.latencyNanos)
                        .max()
                        .orElseThrow()
                / 1e9;
        return calls.stream().filter(OpenLoop.Call::succeeded).count() / seconds;
    }

    /** Returns critical calls at their fixed rate, and low ones to make up the total. */
    static OpenLoop mix(double perSecond, double seconds) {
        return new OpenLoop()
                .add(CRITICAL, CRITICAL_PER_SECOND, 0, seconds)
                .add(LOW, perSecond - CRITICAL_PER_SECOND, 0, seconds);
    }

    List<OpenLoop.Call> run(OpenLoop load) {
        try (BareClient client = new BareClient(port)) {
            return load.run(client, DEADLINE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
