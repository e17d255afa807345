package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.testing.CapturedWarnings;
import org.junit.jupiter.api.Test;

class RefusalLogTest {
    @Test
    void refusalsAreLoggedOnceEveryTenSeconds() {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).queueCapacity(0));
        try (CapturedWarnings warnings = new CapturedWarnings(SlotPool.class.getName())) {
            test.arrive(1001, NORMAL);
            test.passMillis(9000);
            test.pools.tick();
            assertThat(warnings.messages()).singleElement().asString().contains("'grpc'", " 1 queue-full");

            test.passMillis(1000);
            test.pools.tick();
            test.passMillis(10_000);
            test.pools.tick();
            assertThat(warnings.messages()).hasSize(2).last().asString().contains("999 queue-full");
        }
    }
}
