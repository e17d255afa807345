package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.history.internal.CoreTotals;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers {@link BusySeconds}. */
class SpareCpuTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    @ParameterizedTest
    @CsvSource({
        "0, 0, SOME",
        "1, 0, DOUBTFUL",
        "8, 0, DOUBTFUL",
        "9, 0, NONE",
        "2, 1, SOME",
        "3, 1, DOUBTFUL",
        "30, 1, DOUBTFUL",
        "30, 60, SOME"
    })
    void itGoesByTheLastSecondAndByHowManyWereSaturated(int saturated, int calmSince, SpareCpu expected) {
        facts.useCores(3, 60);
        facts.useCores(4, saturated);
        facts.useCores(3, calmSince);

        assertThat(SpareCpu.of(facts)).isEqualTo(expected);
    }

    @Test
    void theBusySecondsOfAColdStartCountNoMoreThanLaterOnes() {
        facts.useCores(4, 8);
        assertThat(SpareCpu.of(facts)).isEqualTo(SpareCpu.DOUBTFUL);

        facts.useCores(4, 1);
        assertThat(SpareCpu.of(facts)).isEqualTo(SpareCpu.NONE);
    }

    @Test
    void aChangeOfSettingsMakesNoSecondOfItsOwn() {
        facts.useCores(1, 10);
        facts.add(CoreTotals.CPU_EACH_SECOND, CoreTotals.ALL, MadeUpFacts.SECOND / 100);
        facts.change(settings -> settings.slots(slots -> slots.limit(4)));

        assertThat(SpareCpu.of(facts)).isEqualTo(SpareCpu.SOME);
    }
}
