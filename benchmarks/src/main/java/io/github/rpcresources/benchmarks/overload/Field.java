package io.github.rpcresources.benchmarks.overload;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import java.io.Closeable;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Every contender's server. */
final class Field implements Closeable {
    private final Map<Contender, Server> servers = new EnumMap<>(Contender.class);

    interface Turn<T> {
        T take(Server server) throws IOException;
    }

    Field(Dependencies dependencies) throws IOException {
        List<String> jvmFlags = Runs.QUICK ? List.of("-XX:TieredStopAtLevel=1") : List.of();
        for (Contender contender : Contender.values()) {
            servers.put(contender, new Server(contender, dependencies, jvmFlags));
        }
    }

    Server get(Contender contender) {
        return requireNonNull(servers.get(contender));
    }

    /** Returns the servers that have a limiter, in an order that changes with each round. */
    List<Server> limited(int round) {
        return round % 2 == 0
                ? List.of(get(Contender.NETFLIX), get(Contender.OURS))
                : List.of(get(Contender.OURS), get(Contender.NETFLIX));
    }

    void restart(Setup setup) throws InterruptedException, ExecutionException {
        var unused = atOnce(server -> {
            server.restart(setup);
            return server;
        });
    }

    /** Starts new apps here that pass each call on to a new app of the same contender there. */
    void restartInFrontOf(Field backs) throws InterruptedException, ExecutionException {
        backs.restart(Setup.BACK);
        var unused = atOnce(server -> {
            server.restartInFrontOf(backs.get(server.contender));
            return server;
        });
    }

    <T> Map<Contender, T> inTurn(Turn<T> turn) throws IOException {
        Map<Contender, T> results = new EnumMap<>(Contender.class);
        for (Server server : servers.values()) {
            results.put(server.contender, turn.take(server));
        }
        return results;
    }

    <T> Map<Contender, T> atOnce(Turn<T> turn) throws InterruptedException, ExecutionException {
        Map<Contender, Future<T>> turns = new EnumMap<>(Contender.class);
        for (Server server : servers.values()) {
            FutureTask<T> task = new FutureTask<>(() -> turn.take(server));
            new Thread(task, server.contender.title).start();
            turns.put(server.contender, task);
        }
        Map<Contender, T> results = new EnumMap<>(Contender.class);
        for (Map.Entry<Contender, Future<T>> taken : turns.entrySet()) {
            results.put(taken.getKey(), taken.getValue().get());
        }
        return results;
    }

    @Override
    public void close() throws IOException {
        for (Server server : servers.values()) {
            server.close();
        }
    }
}
