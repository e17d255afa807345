package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.autoconfigure.JdkLogBridge;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.autoconfigure.live.LiveSettingsAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

@ExtendWith({OutputCaptureExtension.class, JdkLogBridge.class})
class BareNumberCheckTest {
    private final ApplicationContextRunner app = Apps.with(LiveSettingsAutoConfiguration.class);

    private static List<Advice> doubts(ApplicationContext context) {
        return context.getBean(RpcResources.class).snapshot().advice().stream()
                .filter(advice -> advice.finding().contains("has no unit"))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "executor.target-cpu, 0.9, 90%",
        "executor.cpu-limit, 500, 500m",
        "executor.groups.a.cpu-limit, 500, 500m",
        "executor.groups.a.memory-limit, 256, 256MB",
        "batching.read-ahead, 256, 256KB",
        "executor.shutdown-grace-period, 30, 30s"
    })
    void unlikelyNumberIsNamedWithItsLikelyMeaning(String key, String value, String likely, CapturedOutput log) {
        app.withPropertyValues("rpc-resources." + key + "=" + value)
                .run(context ->
                        assertThat(doubts(context)).map(Advice::subject).containsExactly("rpc-resources." + key));

        assertThat(log)
                .containsOnlyOnce("rpc-resources." + key + " has no unit")
                .contains("meant " + likely);
    }

    @Test
    void ninetyIsLikelyAShareOnAMachineWithFewerCores() {
        app.withPropertyValues("rpc-resources.executor.target-cpu=90")
                .run(context -> assertThat(doubts(context))
                        .map(Advice::suggestion)
                        .isEqualTo(
                                Runtime.getRuntime().availableProcessors() < 90
                                        ? List.of("You probably meant 90%. If not, write 90000m.")
                                        : List.of()));
    }

    @Test
    void likelyNumbersAndThoseWithAUnitPassInSilence() {
        app.withPropertyValues(
                        "rpc-resources.executor.target-cpu=900m",
                        "rpc-resources.executor.cpu-limit=4",
                        "rpc-resources.executor.groups.a.cpu-limit=0.5",
                        "rpc-resources.executor.groups.a.memory-limit=268435456",
                        "rpc-resources.executor.groups.a.task-memory=256B",
                        "rpc-resources.slots.max-wait=500",
                        "rpc-resources.batching.read-ahead=0")
                .run(context -> assertThat(doubts(context)).isEmpty());
    }

    @Test
    void keyThatTakesARestartIsNotOfferedAsAnOverride() {
        app.withPropertyValues("rpc-resources.executor.shutdown-grace-period=30")
                .run(context ->
                        assertThat(doubts(context)).map(Advice::settings).containsExactly(Map.of()));
    }

    @Test
    void overrideIsDoubtedTooAndTakingTheAdviceEndsIt() {
        app.run(context -> {
            LiveSettings live = context.getBean(LiveSettings.class);

            List<Advice> answer = live.override(Map.of("slots.max-wait", "5"), Duration.ofHours(1), null);
            assertThat(answer).hasSize(1).isEqualTo(doubts(context));

            live.override(answer.get(0).settings(), Duration.ofHours(1), null);
            assertThat(doubts(context)).isEmpty();
        });
    }
}
