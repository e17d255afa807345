package io.github.rpcresources.benchmarks.time;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import com.zaxxer.hikari.HikariDataSource;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.time.TimeKind;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.lang.ref.Reference;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has a method for each {@link Plant}, which is well until that is planted, and the executor that they all run on. */
final class PlantedService implements BindableService {
    static final int CONNECTIONS = 10;
    static final String QUICK = "Quick";
    static final String SLOW = "Slow";
    static final String WARM_UP = "WarmUp";

    private final HikariDataSource database;
    private final Channel downstream;
    private final Executor roomy;
    private final Executor small;
    private final double roundsPerMicro = Cpu.roundsPerMicro();
    private final Object stock = new Object();
    private volatile @Nullable Plant planted;

    PlantedService(HikariDataSource database, Channel downstream, Executor roomy, Executor small) {
        this.database = database;
        this.downstream = downstream;
        this.roomy = roomy;
        this.small = small;
    }

    void execute(Runnable task) {
        (planted == Plant.SMALL_EXECUTOR ? small : roomy).execute(task);
    }

    void plant(@Nullable Plant plant) {
        planted = plant;
        if (plant == Plant.HIKARI) {
            IntStream.range(1, CONNECTIONS).forEach(i -> roomy.execute(this::leakAConnection));
        } else if (plant == Plant.GC) {
            new Thread(this::collectOverAndOver).start();
        }
    }

    private void leakAConnection() {
        try (Connection leaked = database.getConnection()) {
            while (planted == Plant.HIKARI) {
                sleep(50);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void collectOverAndOver() {
        List<int[]> live = Stream.generate(() -> new int[1]).limit(5_000_000).toList();
        try {
            while (planted == Plant.GC) {
                System.gc();
                sleep(30);
            }
        } finally {
            Reference.reachabilityFence(live);
        }
    }

    @Override
    public ServerServiceDefinition bindService() {
        var service = ServerServiceDefinition.builder(Calls.SERVICE);
        for (Plant plant : Plant.values()) {
            service.addMethod(Calls.method(plant.name()), Calls.handler(() -> serve(plant)));
        }
        return service.addMethod(
                        Calls.method(WARM_UP),
                        Calls.handler(() -> Stream.of(Plant.SLOW_QUERY, Plant.DOWNSTREAM, Plant.MONITOR)
                                .forEach(this::serve)))
                .build();
    }

    private void serve(Plant plant) {
        Truth.Call call = Truth.current();
        call.handlerStarts();
        try {
            work(plant, planted == plant, call);
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
        } catch (StatusRuntimeException deadlinePassed) {
            // The client has gone.
        }
        call.close();
    }

    private void work(Plant plant, boolean isPlanted, Truth.Call call) throws IOException, SQLException {
        switch (plant) {
            case MONITOR -> holdLock(call, 130);
            case HIKARI -> query(call, () -> planted == plant ? 40 : 5);
            case SLOW_QUERY -> query(call, () -> isPlanted ? 150 : 2);
            case DOWNSTREAM -> {
                try (var waiting = call.begin(TimeKind.OUTGOING)) {
                    var unused = ClientCalls.blockingUnaryCall(
                            downstream,
                            Calls.method(isPlanted ? SLOW : QUICK),
                            CallOptions.DEFAULT,
                            Empty.getDefaultInstance());
                }
                sleep(20);
            }
            case SMALL_EXECUTOR -> sleep(45);
            case GC -> IntStream.range(0, 10).forEach(i -> sleep(3));
            case NEIGHBOUR -> {
                long before = Truth.waitedForCoreNanos();
                Cpu.compute((long) (10_000 * roundsPerMicro));
                call.add(TimeKind.CORE, Truth.waitedForCoreNanos() - before);
            }
            case TWO_CAUSES -> {
                holdLock(call, 40);
                query(call, () -> isPlanted ? 150 : 2);
            }
        }
    }

    /** Whether it is planted is read inside, so that a backlog is soon gone afterwards. */
    private void holdLock(Truth.Call call, int millis) {
        Truth.Stretch waiting = call.begin(TimeKind.LOCK);
        synchronized (stock) {
            waiting.close();
            sleep(planted == null ? 1 : millis);
        }
    }

    private void query(Truth.Call call, IntSupplier millis) throws SQLException {
        Truth.Stretch waiting = call.begin(TimeKind.POOL);
        try (Connection connection = database.getConnection()) {
            waiting.close();
            try (var inSocket = call.begin(TimeKind.IO);
                    Statement statement = connection.createStatement()) {
                statement.execute("select pg_sleep(" + millis.getAsInt() / 1e3 + ")");
            }
        }
    }

    static void sleep(long millis) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(millis));
    }
}
