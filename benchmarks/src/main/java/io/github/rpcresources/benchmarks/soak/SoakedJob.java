package io.github.rpcresources.benchmarks.soak;

import io.github.rpcresources.benchmarks.harness.Cpu;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** The soak's scheduled job. It looks for held senders, since their gauge keeps no total. */
@EnableScheduling
final class SoakedJob {
    final LongAdder heldSendersSeen = new LongAdder();

    private final MeterRegistry meters;

    SoakedJob(MeterRegistry meters) {
        this.meters = meters;
    }

    @Scheduled(fixedDelay = 100)
    void lookForHeldSenders() {
        heldSendersSeen.add(
                (long) meters.get("rpc.resources.streams.held").gauge().value());
        Cpu.spin(200_000);
        SoakedServer.sometimesThrow(20);
    }
}
