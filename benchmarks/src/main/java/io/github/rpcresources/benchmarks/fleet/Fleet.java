package io.github.rpcresources.benchmarks.fleet;

import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Some {@link Replica}s, which end with this. */
final class Fleet implements Closeable {
    static final String VIRTUAL_THREADS = "spring.threads.virtual.enabled=true";

    private final List<Child> replicas = new ArrayList<>();

    Fleet(int size, String... properties) throws IOException {
        for (int i = 0; i < size; i++) {
            replicas.add(SpringApp.launch(Replica.class, SpringApp.Dependencies.ALL, properties));
        }
    }

    Child get(int index) {
        return replicas.get(index);
    }

    List<String> askAll(Object... words) throws IOException {
        List<String> answers = new ArrayList<>();
        for (Child replica : replicas) {
            answers.add(replica.ask(words));
        }
        return answers;
    }

    /** Waits until all have started. */
    List<Integer> ports() throws IOException {
        return askAll("port").stream().map(Integer::valueOf).toList();
    }

    /** Calls each replica until its JIT compilers are nearly idle. */
    void warmUp(MethodDescriptor<Empty, Empty> method) throws IOException {
        List<Integer> ports = ports();
        for (int i = 0; i < ports.size(); i++) {
            ManagedChannel channel = Local.channel(ports.get(i)).build();
            for (int round = 0; round < 12; round++) {
                double compiling = get(i).compilingSeconds();
                Calls.closedLoop(channel, () -> method, 8, 1.5);
                if (round > 1 && get(i).compilingSeconds() - compiling < 0.4) {
                    break;
                }
            }
            channel.shutdownNow();
        }
    }

    @Override
    public void close() throws IOException {
        for (Child replica : replicas) {
            replica.close();
        }
    }
}
