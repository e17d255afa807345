package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SchedulerTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void runsTasksAndBillsThem() throws Exception {
        rig.start().submit(() -> rig.clocks.work(Duration.ofMillis(3))).get();

        Rig.eventually(() -> assertThat(rig.jobs().cpuSeconds()).isEqualTo(0.003));
    }
}
