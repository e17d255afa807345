package io.github.rpcresources.stacks.http;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.call.CallHandle;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Handlers that each use 200 ms of CPU, somewhere else, and run unchanged on both stacks. */
@RestController
class CostlyHandlers {
    private final SharedHandlers shared;
    private final RpcResources resources;
    private final WebClient client = WebClient.create();

    CostlyHandlers(SharedHandlers shared, RpcResources resources) {
        this.shared = shared;
        this.resources = resources;
    }

    @GetMapping("/cost/plain/{id}")
    String plain() {
        return shared.burn(200);
    }

    @PostMapping("/cost/body/{id}")
    String body(@RequestBody String body) {
        return shared.burn(200);
    }

    @GetMapping("/cost/hop/{id}")
    Mono<String> hop() {
        return Mono.just(200L).publishOn(Schedulers.boundedElastic()).map(shared::burn);
    }

    @GetMapping("/cost/outgoing/{id}")
    Mono<String> outgoing(@RequestHeader("Host") String host) {
        return client.get()
                .uri("http://" + host + "/echo/200")
                .retrieve()
                .bodyToMono(String.class)
                .map(millis -> shared.burn(Long.parseLong(millis)));
    }

    @GetMapping("/cost/future/{id}")
    CompletableFuture<String> future() {
        CallHandle call = resources.currentCall().orElseThrow();
        return CompletableFuture.supplyAsync(() -> 200L, CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS))
                .thenApplyAsync(shared::burn, call.executor(ForkJoinPool.commonPool()));
    }

    @GetMapping("/cost/task/{id}")
    CompletableFuture<String> task() {
        return shared.burnInTask(200);
    }

    /** Each item is made when the writer asks for it. */
    @GetMapping(path = "/cost/stream/{id}", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> stream() {
        return Flux.range(0, 100).map(item -> shared.burn(2));
    }

    @GetMapping(path = "/cost/array/{id}", produces = MediaType.APPLICATION_JSON_VALUE)
    ResponseEntity<Flux<List<String>>> array() {
        return ResponseEntity.ok(stream().publishOn(Schedulers.parallel(), 2).map(List::of));
    }

    @GetMapping("/whoami/{id}")
    String whoami() {
        return resources.currentCall().orElseThrow().method();
    }

    /** Stays in Java code, which is all that a profile samples. */
    @GetMapping("/compute")
    String compute() {
        long value = System.nanoTime();
        for (int i = 0; i < 10_000_000; i++) {
            value = value * 31 + (value >>> 7);
        }
        return Long.toString(value);
    }
}
