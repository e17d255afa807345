package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotOptions;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotPoolRegistryTest {
    private final SlotPoolRegistry pools = new TestPool(PoolSettings.builder()).pools;

    @Test
    void sameNameGivesTheSamePool() {
        Consumer<SlotOptions> options = pool -> pool.limit(10).queueCapacity(5);

        assertThat(pools.pool("db", options))
                .isSameAs(pools.pool("db", options))
                .isSameAs(pools.pool("db", 10));
    }

    @Test
    void sameNameWithOtherSettingsIsAnError() {
        pools.pool("db", 10);

        assertThatThrownBy(() -> pools.pool("db", 11)).hasMessageContainingAll("'db'", "limit 10", "limit 11");
        assertThatThrownBy(() -> pools.pool("db", pool -> pool.limit(10).queueCapacity(7)))
                .hasMessageContainingAll("queue capacity 1000", "queue capacity 7");
    }

    @Test
    void optionsOfTheServersPoolAreAnErrorOnTheAppsOwn() {
        assertThatThrownBy(() -> pools.pool("db", pool -> pool.limit(10).paceStreams(true)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("'db'", "paceStreams", "server's pool");
        assertThatThrownBy(() -> pools.pool("db", pool -> pool.limit(10).abandonAfter(Duration.ofSeconds(3))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("'db'", "abandonAfter", "server's pool");
        assertThat(pools.snapshot()).hasSize(1);
    }

    @Test
    void laterChangesToOptionsDoNotReachThePool() {
        AtomicReference<SlotOptions> kept = new AtomicReference<>();
        DefaultSlotPool pool = pools.pool("db", options -> kept.set(options.limit(10)));
        kept.get().limit(1);

        assertThat(pool.limit()).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"grpc", "", " ", "two\nlines"})
    void refusesReservedAndUnprintableNames(String name) {
        assertThatThrownBy(() -> pools.pool(name, 1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining("\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"first", "other"})
    void poolsPastTheCapAreRefusedAndNeverShared(String firstName) {
        DefaultSlotPool first = pools.pool(firstName, 1);
        IntStream.range(1, SlotPoolRegistry.MAX_APP_POOLS).forEach(i -> pools.pool("pool-" + i, 1));

        assertThatThrownBy(() -> pools.pool("one-more", 1))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("256");
        assertThat(pools.pool(firstName, 1)).isSameAs(first);
    }

    @Test
    void snapshotListsTheServerFirst() {
        pools.pool("search", SlotOptions::adaptiveLimit);
        pools.pool("db", 10);

        assertThat(pools.snapshot())
                .map(pool -> pool.name() + " " + pool.mode() + " " + pool.limit())
                .containsExactly("grpc unlimited null", "db fixed 10", "search adaptive 8");
    }

    @Test
    void poolMadeAfterShutdownLetsNobodyWait() throws InterruptedException {
        pools.close();
        DefaultSlotPool late = pools.pool("late", 1);

        try (Slot held = late.acquire(Priority.NORMAL)) {
            assertThatThrownBy(() -> late.acquire(Priority.NORMAL)).hasMessageContaining("shutdown");
        }
    }
}
