package io.github.rpcresources.benchmarks.time;

import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.grpc.ServerServiceDefinition;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** What the app calls: a real PostgreSQL, and a gRPC server with a quick method and a slow one. Both are on loopback. */
final class Backends implements AutoCloseable {
    private final int databasePort;
    private final Process database;
    private final io.grpc.Server downstream;

    Backends() throws IOException {
        try (var free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            databasePort = free.getLocalPort();
        }
        database = new ProcessBuilder("integration-tests/postgres", Integer.toString(databasePort))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Figures.check(
                "ready".equals(database.inputReader(StandardCharsets.UTF_8).readLine()), "PostgreSQL did not start");
        downstream = Local.server()
                .addService(ServerServiceDefinition.builder(Calls.SERVICE)
                        .addMethod(Calls.method(PlantedService.QUICK), Calls.handler(() -> {}))
                        .addMethod(Calls.method(PlantedService.SLOW), Calls.handler(() -> PlantedService.sleep(600)))
                        .build())
                .build()
                .start();
    }

    Child launch(Threads threads, List<String> flags, String... properties) throws IOException {
        return SpringApp.launch(
                TimeApp.class,
                SpringApp.Dependencies.ALL,
                flags,
                Stream.concat(
                                Stream.of(
                                        "benchmark.database-port=" + databasePort,
                                        "benchmark.downstream-port=" + downstream.getPort(),
                                        "benchmark.virtual=" + (threads == Threads.VIRTUAL)),
                                Stream.of(properties))
                        .toArray(String[]::new));
    }

    @Override
    public void close() throws IOException {
        downstream.shutdownNow();
        database.getOutputStream().close();
        database.onExit().join();
    }
}
