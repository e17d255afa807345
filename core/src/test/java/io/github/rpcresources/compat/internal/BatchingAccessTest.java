package io.github.rpcresources.compat.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.grpc.internal.GrpcUtil;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The probe that batching starts with, and so {@link BatchingMembers} and {@link FramingTrial}.
 *
 * <p>It also covers {@code NettyShadings}.
 */
class BatchingAccessTest {
    private static final BatchingSnapshot.Calls CALLS_OFF =
            new BatchingSnapshot.Calls("off", "batching.calls is off", 0, 0, null);

    @Test
    void theGrpcVersionUnderTestPassesTheCheck() {
        String version = GrpcUtil.getGrpcBuildVersion().getImplementationVersion();
        assertThat(version).isEqualTo(System.getProperty("expected.grpc.version", "1.63.0"));

        try (RpcResources resources = RpcResources.builder()
                .batching(batching -> batching.enabled(true).calls(false).memoryLimitBytes(1 << 20))
                .build()) {
            assertThat(resources.snapshot().batching())
                    .isEqualTo(new BatchingSnapshot("active", null, List.of(), 0L, 1L << 20, CALLS_OFF));
        }
    }

    @Test
    void batchingIsOffUnlessAskedFor() {
        try (RpcResources resources = RpcResources.builder().build()) {
            assertThat(resources.snapshot().batching())
                    .isEqualTo(new BatchingSnapshot("off", null, List.of(), null, null, CALLS_OFF));
        }
    }
}
