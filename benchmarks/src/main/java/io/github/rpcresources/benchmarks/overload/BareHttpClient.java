package io.github.rpcresources.benchmarks.overload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Just enough HTTP/1.0 to ask for a job's CPU, with a connection and a sleeping thread for each open request. */
final class BareHttpClient implements AutoCloseable {
    private static final int GIVE_UP_MILLIS = 10_000;

    private final int port;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();

    BareHttpClient(int port) {
        this.port = port;
    }

    void get(Request request, Consumer<Ending> ended) {
        String target =
                "/" + request.route().path + "?cpuMicros=" + request.job().getCpuMicros();
        Socket socket = new Socket();
        open.add(socket);
        threads.execute(() -> {
            ended.accept(exchange(socket, target));
            open.remove(socket);
        });
    }

    private Ending exchange(Socket socket, String target) {
        try (socket) {
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            socket.setSoTimeout(GIVE_UP_MILLIS);
            socket.getOutputStream().write(("GET " + target + " HTTP/1.0\r\n\r\n").getBytes(US_ASCII));
            String response = new String(socket.getInputStream().readAllBytes(), US_ASCII);
            if (response.startsWith("HTTP/1.1 200")) {
                return Ending.ANSWERED;
            }
            return response.startsWith("HTTP/1.1 503") ? Ending.REFUSED : Ending.UNANSWERED;
        } catch (IOException e) {
            return Ending.UNANSWERED;
        }
    }

    /** A connection that a flooded server did not accept is tried again for seconds, and would load it in another's round. */
    @Override
    public void close() throws IOException {
        threads.shutdown();
        for (Socket socket : open) {
            socket.close();
        }
    }
}
