package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LimitInForceTest {
    private final LimitInForce inForce = new LimitInForce(20, 0);

    @Test
    void otherMethodsSlotsComeOnTopButANewFloodOfThemRaisesItOnlySoFar() {
        inForce.share(10, 100, 100, 110);
        assertThat(inForce.limit()).isEqualTo(110);

        inForce.recount(10, 105, 0);
        assertThat(inForce.limit()).isEqualTo(115);

        inForce.recount(10, 10_000, 0);
        assertThat(inForce.limit()).isLessThan(150);
    }

    @Test
    void bystandersAndCriticalCallsHaveRoomWhileASurplusDrains() {
        inForce.share(0.2, 0, 0, 500);

        assertThat(inForce.limit()).isOne();
        assertThat(inForce.reserve()).isGreaterThan(500);
        assertThat(inForce.criticalSlots()).isEqualTo(8);
    }
}
