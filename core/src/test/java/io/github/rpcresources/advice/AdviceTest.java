package io.github.rpcresources.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AdviceTest {
    @Test
    void itsSettingsKeepTheirOrderAndNobodyCanChangeThem() {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("slots.limit", "8");
        settings.put("batching.enabled", "true");

        var advice = new Advice("grpc", "A finding.", "A suggestion.", settings);
        settings.clear();

        assertThat(advice.settings()).containsExactly(entry("slots.limit", "8"), entry("batching.enabled", "true"));
        assertThat(advice.settings()).isUnmodifiable();
    }
}
