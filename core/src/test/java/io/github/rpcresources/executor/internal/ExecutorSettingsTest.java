package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.settings.Settings;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link GroupSettings}. */
class ExecutorSettingsTest {
    private final Settings.Builder collected = Settings.builder();
    private final ExecutorOptions options = new ExecutorSettings.Options(collected);

    @Test
    void namesThatDifferInCaseAndDashesAreOneGroup() {
        options.group("search-index", group -> group.priority(Priority.LOW));
        options.group("SEARCHINDEX", group -> group.maxConcurrency(2));

        assertThat(ExecutorSettings.of(collected.build()).groups())
                .singleElement()
                .satisfies(group -> {
                    assertThat(group.name()).isEqualTo("search-index");
                    assertThat(group.priority()).isEqualTo(Priority.LOW);
                    assertThat(group.maxConcurrency()).isEqualTo(2);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-", "two words", "<b>"})
    void aMalformedNameIsRefused(String name) {
        assertThatThrownBy(() -> options.group(name, group -> {})).hasMessageContainingAll('"' + name + '"', "such as");
    }

    @Test
    void valuesThatCannotWorkAreNamed() {
        assertThatThrownBy(() -> options.threads(0)).hasMessageContainingAll("threads", "was 0");
        assertThatThrownBy(() -> options.queueCapacity(0)).hasMessageContainingAll("queue capacity", "was 0");
        assertThatThrownBy(() -> options.heapThreshold(90)).hasMessageContainingAll("0.9", "was 90");
        assertRefused(group -> group.memoryLimit(0), "memory limit");
        assertRefused(group -> group.taskMemory(-1), "task memory");
        assertRefused(group -> group.allocationPerSecond(0), "allocation per second");
        assertRefused(group -> group.maxConcurrency(0), "max concurrency");
    }

    private void assertRefused(Consumer<GroupOptions> settings, String setting) {
        assertThatThrownBy(() -> options.group("jobs", settings))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(setting, "jobs", "such as");
    }
}
