package io.github.rpcresources.stacks.operator;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/** A reverse proxy on loopback. It puts an app under {@code /shop}, adds a strict Content-Security-Policy, and can misbehave. */
final class PrefixProxy implements AutoCloseable {
    private static final String PREFIX = "/shop";
    private static final List<String> REQUEST_HEADERS =
            List.of("Accept", "Content-Type", "Cookie", "X-CSRF-TOKEN", "X-Rpc-Resources-Csrf");
    private static final List<String> RESPONSE_HEADERS =
            List.of("Content-Type", "Location", "Set-Cookie", "X-Rpc-Resources-Csrf");

    enum Mode {
        FORWARD,
        HANG,
        /** Writes wait, but for the page's check. */
        HOLD_WRITES,
        TOO_BUSY_FOR_WRITES,
        SIGN_IN_PAGE
    }

    volatile String target;
    volatile Mode mode = Mode.FORWARD;

    /** Changes the JSON of the figures on its way to the page. */
    volatile UnaryOperator<String> figures = json -> json;

    /** The method and path of each request but a GET. */
    final List<String> writes = new CopyOnWriteArrayList<>();

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    PrefixProxy(String target) throws IOException {
        this.target = target;
        server.setExecutor(threads);
        server.createContext(PREFIX + "/", exchange -> {
            try (exchange) {
                handle(exchange);
            } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    String page() {
        return "http://" + host() + PREFIX + "/actuator/rpcresources";
    }

    private String host() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    private void handle(HttpExchange exchange) throws IOException, InterruptedException {
        String path = exchange.getRequestURI().getPath();
        boolean isWrite = !exchange.getRequestMethod().equals("GET");
        if (isWrite) {
            writes.add(exchange.getRequestMethod() + " " + path.substring(path.lastIndexOf('/')));
        }
        while (mode == Mode.HANG || (mode == Mode.HOLD_WRITES && isWrite && !path.endsWith("/check"))) {
            Thread.sleep(50);
        }
        if (mode == Mode.TOO_BUSY_FOR_WRITES && isWrite) {
            answer(exchange, 503, new byte[0]);
            return;
        }
        if (mode == Mode.SIGN_IN_PAGE) {
            exchange.getResponseHeaders().set("Content-Type", "text/html");
            answer(exchange, 200, "<h1>Sign in</h1>".getBytes(StandardCharsets.UTF_8));
            return;
        }
        var request = HttpRequest.newBuilder(
                        URI.create(target + exchange.getRequestURI().toString().substring(PREFIX.length())))
                .method(
                        exchange.getRequestMethod(),
                        BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
                .header("X-Forwarded-Host", host())
                .header("X-Forwarded-Prefix", PREFIX);
        for (String name : REQUEST_HEADERS) {
            exchange.getRequestHeaders().getOrDefault(name, List.of()).forEach(value -> request.header(name, value));
        }
        HttpResponse<byte[]> response = client.send(request.build(), BodyHandlers.ofByteArray());
        for (String name : RESPONSE_HEADERS) {
            response.headers()
                    .allValues(name)
                    .forEach(value -> exchange.getResponseHeaders().add(name, value));
        }
        exchange.getResponseHeaders()
                .set("Content-Security-Policy", "default-src 'self'; require-trusted-types-for 'script'");
        byte[] body = response.body();
        if (path.endsWith("/rpcresources")) {
            body = figures.apply(new String(body, StandardCharsets.UTF_8)).getBytes(StandardCharsets.UTF_8);
        }
        answer(exchange, response.statusCode(), body);
    }

    private static void answer(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
