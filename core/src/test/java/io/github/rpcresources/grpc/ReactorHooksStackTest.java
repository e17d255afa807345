package io.github.rpcresources.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.internal.Engine;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * Counts the frames that a recursive chain takes at its deepest, with the hooks and without.
 *
 * <p>It also covers {@code AddedFrames}.
 */
class ReactorHooksStackTest {
    /** About what the default stack holds of a chain. */
    private static final int STOCK_FRAMES = 6000;

    /** What would happen later, on another thread. It runs with the stack empty. */
    private static final Queue<Runnable> LATER = new ArrayDeque<>();

    private interface Level {
        Mono<Long> then(Supplier<Mono<Long>> rest);
    }

    private static Mono<String> done() {
        return Mono.fromFuture(CompletableFuture.completedFuture(""));
    }

    private static Named<Level> level(String name, Level level) {
        return Named.of(name, level);
    }

    static Stream<Named<Level>> levels() {
        return Stream.of(
                level("future", rest -> done().flatMap(item -> rest.get())),
                level("future, then", rest -> done().then(Mono.defer(rest))),
                level("future, assembled first", rest -> {
                    Mono<Long> assembled = rest.get();
                    return done().flatMap(item -> assembled);
                }),
                level("create", rest -> Mono.create(sink -> sink.success("")).flatMap(item -> rest.get())),
                level(
                        "create, subscribing",
                        rest -> Mono.create(sink -> rest.get().subscribe(sink::success))),
                level(
                        "failure",
                        rest -> Mono.<Long>create(sink -> sink.error(new IllegalStateException()))
                                .onErrorResume(failure -> rest.get())),
                level(
                        "flux",
                        rest -> Flux.create(sink -> sink.next("").complete())
                                .concatMap(item -> rest.get())
                                .single()),
                level("cache", rest -> done().cache().flatMap(item -> rest.get())),
                level("scheduler", rest -> Mono.defer(rest).subscribeOn(Schedulers.fromExecutor(Runnable::run))),
                level("sink", rest -> {
                    Sinks.One<String> sink = Sinks.one();
                    sink.tryEmitValue("").orThrow();
                    return sink.asMono().flatMap(item -> rest.get());
                }),
                level("sink of many", rest -> {
                    Sinks.Many<String> sink = Sinks.many().replay().all();
                    sink.tryEmitNext("").orThrow();
                    return sink.asFlux().flatMap(item -> rest.get()).next();
                }),
                level("future, later", rest -> {
                    var future = new CompletableFuture<String>();
                    LATER.add(() -> future.complete(""));
                    return Mono.fromFuture(future).flatMap(item -> rest.get());
                }),
                level("sink, later", rest -> {
                    Sinks.One<String> sink = Sinks.one();
                    LATER.add(() -> sink.tryEmitValue("").orThrow());
                    return sink.asMono().flatMap(item -> rest.get());
                }));
    }

    private static long frames() {
        return StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES).walk(Stream::count);
    }

    private static Mono<Long> recurse(Level level, int depth) {
        return depth == 0
                ? Mono.fromSupplier(ReactorHooksStackTest::frames)
                : level.then(() -> recurse(level, depth - 1));
    }

    private static long deepest(Level level, int depth, UnaryOperator<Runnable> around) throws Exception {
        var deepest = new CompletableFuture<Long>();
        Runnable chain = () -> {
            recurse(level, depth)
                    .subscribe(bottom -> deepest.complete(Math.max(bottom, frames())), deepest::completeExceptionally);
            while (!LATER.isEmpty()) {
                LATER.remove().run();
            }
        };
        var running = new FutureTask<>(around.apply(chain), null);
        new Thread(null, running, "deep", 64 << 20).start();
        running.get(1, TimeUnit.MINUTES);
        return deepest.get(1, TimeUnit.MINUTES);
    }

    @ParameterizedTest
    @MethodSource("levels")
    void aRecursiveChainTakesWithinATenthOfTheStackThatItDoesWithNoHooks(Level level) throws Exception {
        int depth = (int) (100L * STOCK_FRAMES / deepest(level, 100, chain -> chain));
        long stock = deepest(level, depth, chain -> chain);

        try (RpcResources resources = RpcResources.builder().build()) {
            long billed = deepest(level, depth, chain -> () -> {
                try (CpuScope scope = resources.cpu().open("scope")) {
                    chain.run();
                }
            });
            long unbilled = deepest(level, depth, chain -> chain);

            assertThat(billed).isLessThanOrEqualTo(stock * 11 / 10);
            assertThat(unbilled).isLessThanOrEqualTo(stock * 11 / 10);
        }
    }

    @Test
    void aThreadThatRanADeepChainFollowsTheNextOne() {
        try (RpcResources resources = RpcResources.builder().build()) {
            var future = new CompletableFuture<String>();
            CompletableFuture<Boolean> billed;
            try (CpuScope scope = resources.cpu().open("scope")) {
                recurse(rest -> done().flatMap(item -> rest.get()), 100).block();
                billed = Mono.fromFuture(future)
                        .map(item -> Engine.of(resources).ledger().followed() != null)
                        .toFuture();
            }

            future.complete("");

            assertThat(billed).isCompletedWithValue(true);
        }
    }
}
