package io.github.rpcresources.benchmarks.unary;

import com.google.common.util.concurrent.MoreExecutors;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** An app's choice of executor, for its server and its channel alike. Only ours has the starter switched on. */
enum Contender {
    OURS("Ours"),
    /** Our executor in a stock app. The difference from ours is the cost of measuring, so it runs next to that. */
    UNMEASURED("Ours, not measuring"),
    STOCK("Stock"),
    WORK_STEALING("Work-stealing"),
    DIRECT("Direct");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    Map<String, Object> properties() {
        return this == OURS ? Map.of("rpc-resources.batching.calls", true) : Map.of("rpc-resources.enabled", false);
    }

    /** Returns the executor that the app sets itself, if it sets one. */
    @Nullable
    Executor ownExecutor() {
        return switch (this) {
            case OURS, STOCK -> null;
            case WORK_STEALING -> Executors.newWorkStealingPool();
            case DIRECT -> MoreExecutors.directExecutor();
            case UNMEASURED ->
                GrpcResources.of(RpcResources.builder()
                                .cpu(cpu -> cpu.enabled(false))
                                .build())
                        .batchingExecutor();
        };
    }
}
