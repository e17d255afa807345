package io.github.rpcresources.batching;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.MethodDescriptor.MethodType;
import java.util.HashSet;
import java.util.Set;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AfterProperty;

@Tag("matrix")
class HeldSenderDifferentialTest {
    private final Set<MethodType> typesThatWereHeld = new HashSet<>();

    @AfterProperty
    void sendersOfEveryKindOfStreamWereReallyHeld() {
        assertThat(typesThatWereHeld)
                .containsExactlyInAnyOrder(
                        MethodType.SERVER_STREAMING, MethodType.CLIENT_STREAMING, MethodType.BIDI_STREAMING);
    }

    @Property(seed = "20270101", tries = 40, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void theAppSeesTheSameWithBackpressureAsOnStock(@ForAll long seed, @ForAll boolean batching) {
        Script script = Script.randomWithBulk(seed);
        var ours = new Conversation(
                script,
                rpc -> rpc.settings
                        .batching(settings -> settings.enabled(batching))
                        .streams(streams -> streams.backpressure(true).memoryLimitBytes(64 << 20)));

        assertThat(ours.play()).isEqualTo(new Conversation(script, rpc -> rpc.stock = true).play());
        if (ours.sawAHeldSender) {
            typesThatWereHeld.add(script.type());
        }
    }
}
