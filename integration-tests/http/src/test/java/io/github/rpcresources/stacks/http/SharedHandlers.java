package io.github.rpcresources.stacks.http;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.security.Principal;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The handlers that run unchanged on both stacks. */
@RestController
class SharedHandlers {
    static final String SHOP = "https://shop.example";

    private final Gates gates;
    private final RpcResources resources;
    private final GrpcResources grpc;

    SharedHandlers(Gates gates, RpcResources resources, GrpcResources grpc) {
        this.grpc = grpc;
        this.gates = gates;
        this.resources = resources;
    }

    @RequestMapping({"/echo/{name}", "/{section}/echo/{name}"})
    String echo(@PathVariable String name) {
        gates.reached.add(name);
        return name;
    }

    @GetMapping({"/hold/{name}", "/{section}/hold/{name}"})
    Mono<String> hold(@PathVariable String name) {
        return Mono.fromFuture(gates.reach(name));
    }

    @GetMapping(
            path = {"/events/{name}", "/{section}/events/{name}"},
            produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> events(@PathVariable String name) {
        return Flux.concat(Mono.just("first"), Mono.fromFuture(gates.reach(name)));
    }

    @GetMapping("/{section}/priority-sent")
    String prioritySent() throws IOException {
        try (var rpc = new InProcessRpc(grpc)) {
            rpc.call(Duration.ofSeconds(20));
            return Objects.requireNonNullElse(rpc.priorityHeard, "none");
        }
    }

    @RequestMapping(
            path = {"/idle/events", "/kept/idle/events"},
            produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> idleEvents(@RequestBody(required = false) String question) {
        return idleText();
    }

    @GetMapping("/idle/text")
    Flux<String> idleText() {
        return Mono.fromFuture(gates.reach("idle")).flux();
    }

    @GetMapping(path = "/idle/lines", produces = MediaType.APPLICATION_NDJSON_VALUE)
    ResponseEntity<Flux<Map<String, String>>> idleLines() {
        return ResponseEntity.ok(idleText().map(text -> Map.of("text", text)));
    }

    @GetMapping("/blocks-on-a-scheduler/{name}")
    Mono<String> blocksOnAScheduler(@PathVariable String name) {
        return Mono.fromCallable(() -> gates.reach(name).join()).subscribeOn(Schedulers.boundedElastic());
    }

    @GetMapping("/report/one")
    Mono<Upload> oneReport() {
        return blocksOnAScheduler("report").map(Upload::new);
    }

    @GetMapping("/report/many")
    Flux<Upload> manyReports() {
        return oneReport().flux();
    }

    @GetMapping("/report/text")
    Flux<String> reportAsText() {
        return blocksOnAScheduler("report").flux();
    }

    @GetMapping("/awaited/mono")
    Mono<Upload> awaitedMono() {
        return hold("awaited").map(Upload::new);
    }

    @GetMapping("/awaited/future")
    CompletableFuture<Upload> awaitedFuture() {
        return awaitedMono().toFuture();
    }

    @GetMapping("/awaited/entity")
    ResponseEntity<Mono<Upload>> awaitedEntity() {
        return ResponseEntity.ok(awaitedMono());
    }

    @GetMapping("/blocks-in-task/{name}")
    CompletableFuture<String> blocksInTask(@PathVariable String name) {
        return CompletableFuture.supplyAsync(
                () -> gates.reach(name).join(), resources.executor().group("jobs"));
    }

    @GetMapping("/query/{name}")
    Flux<Map<String, String>> query(@PathVariable String name) {
        return hold(name).map(text -> Map.of("text", text)).flux();
    }

    @PostMapping("/upload/text")
    String uploadText(@RequestBody String text) {
        return echo(text);
    }

    @PostMapping("/upload/json")
    String uploadJson(@RequestBody Upload upload) {
        return echo(upload.text());
    }

    @PostMapping("/upload/form")
    String uploadForm(@ModelAttribute Upload upload) {
        return echo(upload.text());
    }

    /** Is more than the sockets' buffers hold. */
    @GetMapping("/download")
    byte[] download() {
        return new byte[24 << 20];
    }

    record Upload(String text) {}

    @CrossOrigin(SHOP)
    @PostMapping("/checkout")
    String checkout() {
        return "bought";
    }

    @GetMapping("/secure/me")
    String me(Principal principal) {
        return principal.getName();
    }

    @GetMapping("/throw")
    String fail() {
        throw new IllegalStateException("expected");
    }

    @GetMapping("/fail-later")
    Mono<String> failLater() {
        return Mono.delay(Duration.ofMillis(1)).then(Mono.error(new IllegalStateException("expected")));
    }

    @GetMapping("/gone")
    Mono<String> gone() {
        return Mono.error(new ResponseStatusException(HttpStatus.GONE));
    }

    @GetMapping(path = "/ticks", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<Long> ticks() {
        return Flux.interval(Duration.ofMillis(20)).take(Duration.ofSeconds(30));
    }

    @GetMapping("/burn/{millis}")
    String burn(@PathVariable long millis) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long until = threads.getCurrentThreadCpuTime() + millis * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < until) {
            Thread.onSpinWait();
        }
        return "done";
    }

    @GetMapping("/burn-in-task/{millis}")
    CompletableFuture<String> burnInTask(@PathVariable long millis) {
        return CompletableFuture.supplyAsync(
                () -> burn(millis), resources.executor().group("jobs"));
    }
}
