package io.github.rpcresources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Spi;
import java.util.List;
import org.junit.jupiter.api.Test;

class RpcResourcesTest {
    private final RpcResources.Builder builder =
            RpcResources.builder().slots(slots -> slots.limit(3)).slots(slots -> slots.queueCapacity(7));

    private static PoolSettings slotsOf(RpcResources resources) {
        return PoolSettings.of(Spi.of(resources).configuration().settings());
    }

    @Test
    void aBuildersSettingsAddUpAndLaterOnesDoNotReachWhatItHasBuilt() {
        try (RpcResources first = builder.build();
                RpcResources second = builder.slots(slots -> slots.limit(5)).build()) {
            assertThat(List.of(slotsOf(first), slotsOf(second)))
                    .extracting(PoolSettings::fixedLimit, PoolSettings::queueCapacity)
                    .containsExactly(tuple(3, 7), tuple(5, 7));
        }
    }

    @Test
    void switchedOffItHasNoLimitWhateverWasSet() {
        try (RpcResources resources = builder.enabled(false).build()) {
            assertThat(slotsOf(resources).limited()).isFalse();
        }
    }
}
