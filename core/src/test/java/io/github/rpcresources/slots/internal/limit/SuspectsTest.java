package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SuspectsTest {
    @Test
    void aBystanderMayBecomeASuspectAndThenStaysOneUntilAllAreCleared() {
        var suspects = new Suspects();
        var method = new MethodTimes(() -> 5);

        suspects.sort(method, false);
        assertThat(method.part).isEqualTo(Suspects.Part.BYSTANDER);
        assertThat(suspects.running()).isZero();

        suspects.sort(method, true);
        suspects.sort(method, true);
        suspects.sort(method, false);
        assertThat(suspects.running()).isEqualTo(5);

        suspects.clear();
        assertThat(method.part).isEqualTo(Suspects.Part.UNKNOWN);
        assertThat(suspects.running()).isZero();
    }
}
