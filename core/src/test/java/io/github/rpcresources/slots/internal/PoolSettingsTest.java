package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PoolSettingsTest {

    @Test
    void onlyMeasuresByDefault() {
        PoolSettings options = PoolSettings.builder().build();

        assertThat(options.mode()).isEqualTo("unlimited");
        assertThat(options.queueCapacity()).isEqualTo(1000);
        assertThat(options.queueBytes()).isEqualTo(64 * 1024 * 1024);
        assertThat(options.maxWait()).hasSeconds(1);
        assertThat(options.enforce()).isTrue();
    }

    @Test
    void lastChoiceOfLimitWins() {
        assertThat(PoolSettings.builder().limit(3).adaptiveLimit().build().fixedLimit())
                .isNull();
        assertThat(PoolSettings.builder().adaptiveLimit().limit(3).build().adaptive())
                .isFalse();
        assertThat(PoolSettings.builder().adaptiveLimit().unlimited().build().mode())
                .isEqualTo("unlimited");
    }

    @Test
    void namesTheSettingAndTheValueThatCannotWork() {
        PoolSettings.Builder options = PoolSettings.builder();

        assertThatThrownBy(() -> options.limit(0)).hasMessageContainingAll("limit", "was 0");
        assertThatThrownBy(() -> options.queueCapacity(-1)).hasMessageContainingAll("queue capacity", "was -1");
        assertThatThrownBy(() -> options.queueBytes(-2)).hasMessageContainingAll("queue bytes", "was -2");
        assertThatThrownBy(() -> options.maxWait(Duration.ZERO)).hasMessageContainingAll("max wait", "was 0s");
        assertThatThrownBy(() -> options.maxWait(Duration.ofSeconds(Long.MAX_VALUE)))
                .hasMessageContaining("max wait");
    }
}
