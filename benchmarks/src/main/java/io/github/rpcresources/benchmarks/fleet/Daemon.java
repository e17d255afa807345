package io.github.rpcresources.benchmarks.fleet;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.springframework.util.FileSystemUtils;

/** A server from Debian's packages, which listens on a free port of loopback and ends with this. */
final class Daemon implements AutoCloseable {
    final int port;

    private final Path folder = Files.createTempDirectory("fleet");
    private final List<String> command;
    private Process process;

    private Daemon(IntFunction<List<String>> commandFor, String configuration) throws IOException {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            this.port = free.getLocalPort();
        }
        Files.writeString(folder.resolve("configuration"), configuration);
        this.command = commandFor.apply(port);
        this.process = launch();
    }

    static Daemon redis() throws IOException {
        return new Daemon(
                port -> List.of("redis-server", "configuration", "--port", String.valueOf(port)),
                "bind 127.0.0.1\nsave \"\"\n");
    }

    /** It scrapes these ports every second. */
    static Daemon prometheus(List<String> ports) throws IOException {
        String targets = ports.stream().map(port -> "'127.0.0.1:" + port + "'").collect(Collectors.joining(", "));
        return new Daemon(
                port -> List.of(
                        "prometheus",
                        "--config.file=configuration",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=127.0.0.1:" + port),
                "scrape_configs: [{job_name: shop, scrape_interval: 1s, metrics_path: /actuator/prometheus, static_configs: [{targets: ["
                        + targets + "]}]}]");
    }

    private Process launch() throws IOException {
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    /** Sends a signal such as {@code STOP}, after which it answers nothing and refuses nobody. */
    void signal(String name) throws IOException {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .onExit()
                .join();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    void restart() throws IOException {
        process = launch();
    }

    @Override
    public void close() throws IOException {
        kill();
        FileSystemUtils.deleteRecursively(folder);
    }
}
