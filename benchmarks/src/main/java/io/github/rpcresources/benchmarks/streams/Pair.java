package io.github.rpcresources.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.streams.Caller.Probed;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A server process and its client: a Java process, or curl. */
public final class Pair implements Closeable {
    private final End server;
    private final @Nullable End client;
    private @Nullable String port;

    /** Starts the processes, and does not wait for them. With no client setup, curl is the client. */
    public Pair(Setup serverSetup, @Nullable Setup clientSetup) throws IOException {
        this.server = new End(StreamServer.class, serverSetup);
        this.client = clientSetup == null ? null : new End(StreamClient.class, clientSetup);
    }

    /** Waits until both ends have started, and tells the client where the server is. */
    void connect() throws IOException {
        if (port == null) {
            port = server.process.ask("port");
            if (client != null) {
                client.process.ask("connect", port);
            }
        }
    }

    /** Moves the order's items over each of the streams, and returns how many seconds that took. */
    public double seconds(Work work, Order order, int streams) throws IOException, InterruptedException {
        connect();
        expect(work.requests(order) * streams, work.responses(order) * streams);
        return client == null ? curl(order) : Double.parseDouble(askClient("seconds", work, order, streams));
    }

    /** Does the same, with unary calls beside the streams. */
    Probed probe(Work work, Order order, int streams) throws IOException {
        connect();
        String[] words = askClient("probe", work, order, streams).split(" ", -1);
        Probed probed =
                new Probed(Double.parseDouble(words[0]), Integer.parseInt(words[1]), Double.parseDouble(words[2]));
        expect(work.requests(order) * streams + probed.calls(), work.responses(order) * streams + probed.calls());
        return probed;
    }

    private String askClient(String question, Work work, Order order, int streams) throws IOException {
        return requireNonNull(client)
                .process
                .ask(question, work, order.getItems(), order.getItemBytes(), order.getPageBytes(), streams);
    }

    private void expect(long requests, long responses) {
        server.expect(responses, requests);
        if (client != null) {
            client.expect(requests, responses);
        }
    }

    /** Checks what the ends have counted since the last audit, and returns their counts together. */
    Counts audit() throws IOException, InterruptedException {
        return client == null ? server.audit() : server.audit().plus(client.audit());
    }

    /** Audits work that streams small messages one way, which ours must batch. Returns the messages in a batch. */
    double auditBatching(long messages) throws IOException, InterruptedException {
        Counts counts = audit();
        Figures.check(counts.batched() > messages / 2, "Most of " + messages + " messages were not batched: " + counts);
        Figures.check(counts.batches() < counts.batched(), "No batch had a second message: " + counts);
        Figures.check(
                client == null || counts.readAhead() > messages / 2,
                "Most of " + messages + " messages were not read ahead: " + counts);
        return (double) counts.batched() / counts.batches();
    }

    double compilingSeconds() throws IOException {
        return server.process.compilingSeconds() + (client == null ? 0 : client.process.compilingSeconds());
    }

    public double serverCpuNanos() throws IOException {
        return server.process.askNumber("cpu");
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
                        "http://127.0.0.1:" + port + "/benchmarks.Streams/Download")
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
        try (server.process) {
            if (client != null) {
                client.process.close();
            }
        }
    }
}
