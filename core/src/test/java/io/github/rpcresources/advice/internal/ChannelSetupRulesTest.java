package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Propagated;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChannelSetupRulesTest {
    private static List<Advice> advice(boolean propagating, boolean anyChannel, String... exceptedInVain) {
        return ChannelSetupRules.advise(new Wired.Channels(
                propagating ? List.of(Propagated.PRIORITY) : List.of(),
                anyChannel,
                List.of(exceptedInVain),
                List.of("stock"),
                false));
    }

    @Test
    void propagationNeedsAChannel() {
        assertThat(advice(false, false)).isEmpty();
        assertThat(advice(true, true)).isEmpty();
        assertThat(advice(true, false)).singleElement().asString().contains("no channel has been wired");
    }

    @Test
    void anExceptionNeedsPropagationAndAChannelOfItsName() {
        assertThat(advice(false, false, "a", "b")).singleElement().asString().contains("has no effect");
        assertThat(advice(true, true, "stok")).singleElement().asString().contains("'stok'", "are: stock.");
    }

    @Test
    void channelsThatBatchingCameTooLateForAreNamed() {
        assertThat(ChannelSetupRules.advise(new Wired.Channels(List.of(), false, List.of(), List.of(), true)))
                .singleElement()
                .asString()
                .contains("restart with batching on");
    }
}
