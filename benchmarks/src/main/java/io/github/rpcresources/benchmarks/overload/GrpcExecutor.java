package io.github.rpcresources.benchmarks.overload;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;

/** The app's own executor for gRPC: virtual threads, or a fixed pool of eight. */
final class GrpcExecutor implements GrpcServerExecutorProvider, AutoCloseable {
    static final String THREAD_NAME = "app-executor";
    private static final int THREADS = 8;

    private final ExecutorService executor;

    GrpcExecutor(@Value("${benchmark.setup}") Setup setup) throws ReflectiveOperationException {
        this.executor = setup.hasVirtualThreads()
                ? (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null)
                : Executors.newFixedThreadPool(
                        THREADS,
                        new ThreadFactoryBuilder()
                                .setNameFormat(THREAD_NAME + "-%d")
                                .build());
    }

    @Override
    public Executor getExecutor() {
        return executor;
    }

    @Override
    public void close() {
        executor.shutdown();
    }
}
