package io.github.rpcresources.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.internal.Wired;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.SlotLimit;
import io.github.rpcresources.testing.CapturedWarnings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WiringNotesTest {
    @Test
    void aMatchIsJudgedAndLoggedOnceAServerHasSaidWhatItServes() {
        try (var warnings = new CapturedWarnings("io.github.rpcresources");
                RpcResources resources = RpcResources.builder()
                        .method("shop.v1.Cart/Chekout", method -> method.limit(1))
                        .build()) {
            WiringNotes wiring = Engine.of(resources).wiring();
            assertThat(resources.snapshot().advice()).isEmpty();

            wiring.noteServed("shop.v1.Cart/Checkout");
            wiring.noteServed("grpc.health.v1.Health/Check");
            Spi.of(resources).advice().checkSetup();

            assertThat(wiring.transports().grpcMethods()).isOne();
            assertThat(resources.snapshot().advice()).singleElement().asString().contains("Cart/Chekout");
            assertThat(warnings.messages()).singleElement().asString().contains("Cart/Chekout", "Cart/Checkout");
        }
    }

    @Test
    void routesAreLimitedForAsLongAsAnyHasACap() {
        try (RpcResources resources = RpcResources.builder().build()) {
            Spi spi = Spi.of(resources);

            spi.calls().routes().setLimits(Map.of("GET /carts", new SlotLimit("routes.one.limit", 1)));
            assertThat(spi.wiring().transports().limitsRoutes()).isTrue();

            spi.calls().routes().setLimits(Map.of());
            assertThat(spi.wiring().transports().limitsRoutes()).isFalse();
        }
    }

    @Test
    void anExceptionIsMetByAChannelOfItsNameInAnyCase() {
        try (RpcResources resources = RpcResources.builder().build()) {
            WiringNotes wiring = Engine.of(resources).wiring();
            wiring.notePropagation(Set.of(Propagated.PRIORITY), List.of(" Partner ", "", "bank"));

            wiring.noteChannel("partner", true);
            wiring.noteChannel("stock", false);

            assertThat(wiring.channels())
                    .isEqualTo(new Wired.Channels(
                            List.of(Propagated.PRIORITY), true, List.of("bank"), List.of("stock"), false));
        }
    }
}
