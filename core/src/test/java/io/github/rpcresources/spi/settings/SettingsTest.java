package io.github.rpcresources.spi.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.batching.internal.BatchingSettings;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.testing.TestCallers;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * Also covers {@link Key}, {@link Section}, {@link Values}, {@link CpuSettings}, {@link BatchingSettings} and {@link
 * CallerRule}.
 */
class SettingsTest {
    private final Settings.Builder builder = Settings.builder();

    private void write(String key, String text) {
        builder.general().write(Settings.key(key), text, "a file");
    }

    @Test
    void eachKeyHasANameOfItsOwnAndADefaultThatItWouldTake() {
        assertThat(Settings.KEYS).map(Key::name).doesNotHaveDuplicates();
        assertThat(Settings.KEYS)
                .filteredOn(key -> key.defaultText() != null)
                .hasSizeGreaterThan(20)
                .allSatisfy(key -> {
                    Values written = new Values.Builder()
                            .write(key, key.defaultText(), "a file")
                            .build();
                    Object value = written.get(key);
                    assertThat(value).isEqualTo(key.defaultValue());
                });
    }

    @Test
    void textAndAJavaOptionGiveEqualSettingsAndTheSameError() {
        write("batching.max-bytes", "8kb");
        write("cpu.caller-header", "X-Tenant");

        assertThat(builder.build())
                .isEqualTo(Settings.builder()
                        .batching(batching -> batching.maxBytes(8192))
                        .cpu(cpu -> cpu.callerHeader("x-tenant"))
                        .build());
        String error = "max bytes must be from 256B to 1MB, such as 16KB, but was 2MB";
        assertThatThrownBy(() -> builder.batching(batching -> batching.maxBytes(2 << 20)))
                .hasMessage(error);
        assertThatThrownBy(() -> write("batching.max-bytes", "2048KB"))
                .hasMessage(error)
                .extracting("name", "text")
                .containsExactly("batching.max-bytes", "2048KB");
    }

    @Test
    void aValueKeepsItsTextAndSourceUntilItIsTakenBack() {
        write("slots.max-wait", "500");
        Settings before = builder.build();
        write("slots.max-wait", "");

        assertThat(before.toBuilder().build().written())
                .containsExactly(new Values.Written("slots.max-wait", "500", "a file"));
        assertThat(builder.build()).isEqualTo(Settings.DEFAULTS);
        assertThat(builder.build().written()).isEmpty();
    }

    @Test
    void anEntryThatGivesTheDefaultDiffersFromOneThatLeavesItToAWiderMatch() {
        assertThat(builder.method("a.B/C", method -> method.priority(Priority.NORMAL))
                        .build())
                .isNotEqualTo(Settings.builder().method("a.B/C", method -> {}).build());
    }

    @Test
    void twoEntriesCannotNameOneCaller() {
        builder.entry(CallerRule.SECTION, "gold").write(CallerRule.MATCH, "acme", "a file");
        builder.entry(CallerRule.SECTION, "silver").write(CallerRule.MATCH, "acme", "a file");

        assertThatThrownBy(builder::build)
                .hasMessageContaining("rpc-resources.callers.gold has the same match")
                .extracting("name")
                .isEqualTo("callers.silver.match");
    }

    @Test
    void aWeightMustBeANumberInItsRange() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.caller("acme", caller -> caller.weight(Double.NaN)))
                .withMessage("weight must be from 0.01 to 1000, such as 4, but was NaN");
        assertThat(CallerRule.allOf(builder.caller("acme", caller -> {}).build()))
                .containsExactly(TestCallers.weighted("acme", 1));
    }

    @Test
    void switchedOffKeepsOnlyWhatTasksNeedToBeCorrect() {
        UnaryOperator<Runnable> decorator = task -> task;
        Settings off = builder.slots(slots -> slots.limit(1))
                .method("a.B/C", method -> method.limit(1))
                .executor(executor ->
                        executor.threads(3).cpuLimit(CpuLimit.cores(1)).taskDecorator(decorator))
                .executor(executor -> executor.group(
                        "jobs",
                        group -> group.maxConcurrency(2)
                                .memoryLimit(9)
                                .allocationPerSecond(1)
                                .cpuLimit(CpuLimit.cores(1))))
                .build()
                .switchedOff();

        Settings.Builder wanted = Settings.builder()
                .cpu(cpu -> cpu.enabled(false).followAsync(false))
                .executor(executor -> executor.threads(3).heapThreshold(1))
                .executor(executor -> executor.group(
                        "jobs", group -> group.maxConcurrency(2).memoryLimit(9).giveWay(false)));
        wanted.general().set(StarterKeys.ENABLED, false);
        assertThat(off).isEqualTo(wanted.build());
        assertThat(off.taskDecorator()).isSameAs(decorator);
    }

    @Test
    void anErrorNamesAGroupWithoutTheBracketsOfItsLabel() {
        Key<?> key = Settings.key("executor.groups.*.max-concurrency");

        assertThatThrownBy(() -> builder.entry(key.section(), "[a.b]").write(key, "0", "a file"))
                .hasMessageContaining("task group \"a.b\"");
    }
}
