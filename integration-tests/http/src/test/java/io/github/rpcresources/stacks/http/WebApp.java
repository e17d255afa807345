package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * A running app with admission on and one slot, and a client for it. Run one WebFlux app at a time: closing it stops
 * Reactor Netty's shared event loops.
 */
final class WebApp implements AutoCloseable {
    final ConfigurableApplicationContext context;
    final RpcResources resources;
    final Gates gates;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Settings configured;

    WebApp(WebApplicationType type, String... properties) {
        context = new SpringApplicationBuilder(type == WebApplicationType.SERVLET ? MvcApp.class : WebFluxApp.class)
                .web(type)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "spring.security.user.name=ops",
                        "spring.security.user.password=secret",
                        "management.endpoints.web.exposure.include=health,rpcresources",
                        "rpc-resources.http.admission=true",
                        "rpc-resources.slots.limit=1",
                        "rpc-resources.slots.max-wait=60s",
                        "rpc-resources.executor.groups.jobs.priority=normal")
                .properties(properties)
                .run();
        resources = context.getBean(RpcResources.class);
        gates = context.getBean(Gates.class);
        configured = Spi.of(resources).configuration().settings();
    }

    SlotPoolSnapshot pool() {
        return Spi.of(resources).figures().serverPool();
    }

    void changeSlots(Consumer<SlotOptions> change) {
        Spi.of(resources)
                .configuration()
                .change(configured.toBuilder().slots(change).build());
    }

    /** Lets every handler go, checks that no slot stays behind, and undoes changes of settings. */
    void reset() {
        gates.openAll();
        try {
            awaitPool(0, 0);
        } finally {
            gates.clear();
            Spi.of(resources).configuration().change(configured);
        }
    }

    int port(String which) {
        return context.getEnvironment().getRequiredProperty("local." + which + ".port", Integer.class);
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port("server") + path))
                .timeout(Duration.ofSeconds(30));
    }

    CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return client.sendAsync(request.build(), BodyHandlers.ofString());
    }

    CompletableFuture<HttpResponse<String>> get(String path) {
        return send(request(path));
    }

    int status(String path) {
        return get(path).join().statusCode();
    }

    /** Sends a request on a connection of its own, for the test to read from and to drop. */
    Socket connect(String path, String... headers) throws IOException {
        return open("GET " + path, headers);
    }

    /** Like {@link #connect}, for any method. The test sends the body. */
    Socket open(String methodAndPath, String... headers) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), port("server"));
        socket.setSoTimeout(30_000);
        String head = Stream.concat(Stream.of(methodAndPath + " HTTP/1.1", "Host: 127.0.0.1"), Stream.of(headers))
                .collect(Collectors.joining("\r\n", "", "\r\n\r\n"));
        socket.getOutputStream().write(head.getBytes(StandardCharsets.ISO_8859_1));
        return socket;
    }

    /** Starts a request whose handler has its slot until the gate of that name opens. */
    CompletableFuture<HttpResponse<String>> hold(String name) {
        var response = get("/hold/" + name);
        until(() -> assertThat(gates.reached).contains(name));
        return response;
    }

    /** Leaves no slot free, and no room to wait. */
    void saturate(String holdingPath) {
        changeSlots(slots -> slots.queueCapacity(0));
        var unused = get(holdingPath);
        until(() -> assertThat(gates.reached).isNotEmpty());
    }

    /** Sends a request that has to wait, and returns once it does. */
    CompletableFuture<HttpResponse<String>> queue(HttpRequest.Builder request) {
        int before = pool().waiting();
        var response = send(request);
        until(() -> assertThat(pool().waiting()).isEqualTo(before + 1));
        return response;
    }

    void awaitPool(int inUse, int waiting) {
        until(() -> assertThat(List.of(pool().inUse(), pool().waiting()))
                .as("in use, waiting")
                .containsExactly(inUse, waiting));
    }

    static void until(Runnable assertion) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(assertion::run);
    }

    static void readUntil(Socket socket, String text) throws IOException {
        var seen = new StringBuilder();
        while (seen.indexOf(text) < 0) {
            int next = socket.getInputStream().read();
            assertThat(next).as("more after %s", seen).isNotNegative();
            seen.append((char) next);
        }
    }

    @Override
    public void close() {
        gates.openAll();
        context.close();
    }
}
