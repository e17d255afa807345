package io.github.rpcresources.batching;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;

class BatchingDifferentialTest {
    private final Set<String> sidesThatPacked = new HashSet<>();

    @AfterProperty
    void bothSidesReallyBatched() {
        assertThat(sidesThatPacked).containsExactlyInAnyOrder("client", "server");
    }

    @Property(seed = "20261225", tries = 150, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void theAppSeesTheSameWithBatchingOnAndOff(@ForAll long seed) {
        Script script = Script.random(seed);

        var batched = new Conversation(script, rpc -> rpc.settings.batching(settings -> settings.enabled(true)));

        assertThat(batched.play()).isEqualTo(new Conversation(script, rpc -> {}).play());
        sidesThatPacked.addAll(batched.sidesThatPacked);
    }
}
