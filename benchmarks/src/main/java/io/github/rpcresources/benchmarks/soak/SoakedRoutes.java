package io.github.rpcresources.benchmarks.soak;

import io.github.rpcresources.benchmarks.harness.Cpu;
import java.time.Duration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The soak's HTTP handlers: one of each way to hold a slot. */
@RestController
final class SoakedRoutes {
    @GetMapping("/plain/{id}")
    String plain() {
        SoakedServer.sometimesThrow(20);
        Cpu.spin(500_000);
        return "done";
    }

    @GetMapping("/reactive")
    Mono<String> reactive() {
        return Mono.delay(Duration.ofMillis(5)).map(tick -> plain());
    }

    @GetMapping(path = "/events", produces = "text/event-stream")
    Flux<String> events() {
        return Flux.range(0, 5).delayElements(Duration.ofMillis(5)).map(number -> plain());
    }
}
