package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.proto.Order;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A server process and its client: a Java process, or curl. */
public final class Pair implements Closeable {
    private final Child server;
    private final @Nullable Child client;
    private final String port;

    /** With no client setup, curl is the client. */
    public Pair(Setup serverSetup, @Nullable Setup clientSetup) throws IOException {
        this.server = new Child(StreamServer.class, serverSetup.name());
        this.port = server.ask("port");
        this.client = clientSetup == null ? null : new Child(StreamClient.class, clientSetup.name(), port);
    }

    /** Moves the order's items over each of the streams, and returns how many seconds that took. */
    public double seconds(String work, Order order, int streams) throws IOException, InterruptedException {
        return client == null
                ? curl(order)
                : client.askNumber(work, order.getItems(), order.getItemBytes(), order.getPageBytes(), streams);
    }

    double compilingSeconds() throws IOException {
        return server.compilingSeconds() + (client == null ? 0 : client.compilingSeconds());
    }

    public double serverCpuNanos() throws IOException {
        return server.askNumber("cpu");
    }

    private double curl(Order order) throws IOException, InterruptedException {
        Process curl = new ProcessBuilder(
                        "curl",
                        "-sS",
                        "--noproxy",
                        "*",
                        "--max-time",
                        "120",
                        "--http2-prior-knowledge",
                        "-H",
                        "content-type: application/grpc",
                        "-H",
                        "te: trailers",
                        "--data-binary",
                        "@-",
                        "-o",
                        "/dev/null",
                        "-w",
                        "%{size_download} %{time_total}",
                        "http://localhost:" + port + "/benchmarks.Streams/Download")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (OutputStream request = curl.getOutputStream()) {
            request.write(ByteBuffer.allocate(5)
                    .put((byte) 0)
                    .putInt(order.getSerializedSize())
                    .array());
            order.writeTo(request);
        }
        String[] report = curl.inputReader().readLine().split(" ", -1);
        Figures.check(
                curl.waitFor() == 0 && Long.parseLong(report[0]) == order.getItems() * (5 + order.getItemBytes()),
                "curl did not get every byte");
        return Double.parseDouble(report[1]);
    }

    @Override
    public void close() throws IOException {
        try (server) {
            if (client != null) {
                client.close();
            }
        }
    }
}
