package io.github.rpcresources.benchmarks.fleet;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;

/** The methods of a {@link Replica}. */
final class ReplicaService implements BindableService {
    /** Takes one of eight connections, as to a database, and keeps it for the service time, give or take half. */
    static final MethodDescriptor<Empty, Empty> QUERY = Calls.method("Query");

    /** Turns a catalogue into JSON and back, which is many times slower until the JIT compiler has got to it. */
    static final MethodDescriptor<Empty, Empty> RENDER = Calls.method("Render");

    /** Computes for about 5 ms. */
    static final MethodDescriptor<Empty, Empty> COMPUTE = Calls.method("Compute");

    static final MethodDescriptor<Empty, Empty> PING = Calls.method("Ping");
    static final Metadata.Key<String> TENANT = Metadata.Key.of("x-tenant", Metadata.ASCII_STRING_MARSHALLER);
    static final int CONNECTIONS = 8;

    private static final long COMPUTE_NANOS = 5_000_000;

    private final Semaphore connections = new Semaphore(CONNECTIONS, true);
    private final Map<String, LongAdder> cpuNanosByTenant = new ConcurrentHashMap<>();
    private final JsonMapper json = new JsonMapper();
    private final List<Product> catalogue = IntStream.range(0, 1000)
            .mapToObj(
                    i -> new Product("product-" + i, BigDecimal.valueOf(i * 199L, 2), List.of("new", "size-" + i % 7)))
            .toList();

    volatile long serviceMillis;

    /** What stands in for a clock on virtual threads, or 0. */
    volatile double roundsPerMicro;

    record Product(String name, BigDecimal price, List<String> tags) {}

    @Override
    public ServerServiceDefinition bindService() {
        return ServerServiceDefinition.builder(Calls.SERVICE)
                .addMethod(QUERY, Calls.handler(this::query))
                .addMethod(RENDER, Calls.handler(this::render))
                .addMethod(PING, Calls.handler(() -> {}))
                .addMethod(COMPUTE, (call, headers) -> {
                    String tenant = requireNonNull(headers.get(TENANT));
                    return Calls.handler(() -> cpuNanosOf(tenant).add(compute()))
                            .startCall(call, headers);
                })
                .build();
    }

    private void query() {
        connections.acquireUninterruptibly();
        try {
            if (!Context.current().isCancelled()) {
                long micros = (long)
                        (1000 * serviceMillis * ThreadLocalRandom.current().nextDouble(0.5, 1.5));
                Uninterruptibles.sleepUninterruptibly(micros, TimeUnit.MICROSECONDS);
            }
        } finally {
            connections.release();
        }
    }

    private void render() {
        Product[] read = json.readValue(json.writeValueAsString(catalogue), Product[].class);
        Figures.check(read.length == catalogue.size(), "The catalogue has changed");
    }

    private long compute() {
        if (roundsPerMicro == 0) {
            return Cpu.spin(COMPUTE_NANOS);
        }
        Cpu.compute((long) (roundsPerMicro * COMPUTE_NANOS / 1e3));
        return COMPUTE_NANOS;
    }

    /** Returns what the tenant's handlers have used, by their own clocks. */
    LongAdder cpuNanosOf(String tenant) {
        return cpuNanosByTenant.computeIfAbsent(tenant, first -> new LongAdder());
    }
}
