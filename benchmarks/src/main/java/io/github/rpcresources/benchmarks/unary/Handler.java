package io.github.rpcresources.benchmarks.unary;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.benchmarks.harness.Cpu;
import java.time.Duration;

/** What a method does before it answers. Each is the method of the same name. */
enum Handler {
    EMPTY,
    CPU_100_MICROS,
    CPU_1_MILLI,
    SLEEP_20_MILLIS;

    void work() {
        switch (this) {
            case EMPTY -> {}
            case CPU_100_MICROS -> Cpu.spin(100_000);
            case CPU_1_MILLI -> Cpu.spin(1_000_000);
            case SLEEP_20_MILLIS -> Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
    }
}
