package io.github.rpcresources.benchmarks.unary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of h2load, which sends unary calls with empty requests and costs far less than a Java client. */
final class H2load implements AutoCloseable {
    private static final Pattern RATE = Pattern.compile("finished in \\S+ ([\\d.]+) req/s");
    private static final Pattern OUTCOME = Pattern.compile("(\\d+) succeeded, 0 failed, 0 errored, 0 timeout");

    /** A message of no bytes, after gRPC's prefix of five. */
    private static final byte[] EMPTY_REQUEST = new byte[5];

    private final Path request;
    private final Process process;

    /** What came of a run in which no call failed. */
    record Result(long calls, double callsPerSecond) {}

    /** Starts the run, and does not wait for it. The options say how many calls to make, and how many at once. */
    H2load(int port, Handler handler, String options) throws IOException {
        this.request = Files.write(Files.createTempFile("request", ".bin"), EMPTY_REQUEST);
        List<String> command = new ArrayList<>(List.of(
                "h2load",
                "--data=" + request,
                "--header=content-type: application/grpc",
                "--header=te: trailers",
                "http://127.0.0.1:" + port + "/" + Calls.SERVICE + "/" + handler));
        command.addAll(List.of(options.split(" ", -1)));
        this.process = new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    boolean isRunning() {
        return process.isAlive();
    }

    Result await() throws IOException {
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        Matcher rate = RATE.matcher(output);
        Matcher outcome = OUTCOME.matcher(output);
        Figures.check(rate.find() && outcome.find(), "Calls failed: " + output);
        return new Result(Long.parseLong(outcome.group(1)), Double.parseDouble(rate.group(1)));
    }

    @Override
    public void close() throws IOException {
        process.destroy();
        Files.delete(request);
    }
}
