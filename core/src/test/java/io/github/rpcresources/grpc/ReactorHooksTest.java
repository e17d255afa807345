package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Fuseable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * Bills and priorities that follow Reactor, on a real server, with no code in the handlers.
 *
 * <p>It also covers {@code AsyncFollowing}, {@code BilledSubscriber} and {@code SourceKind}.
 */
class ReactorHooksTest {
    private static final Duration WORK = ofMillis(100);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final List<Disposable> started = new CopyOnWriteArrayList<>();

    @AfterEach
    void dispose() {
        started.forEach(Disposable::dispose);
    }

    private static CompletableFuture<String> fromAnIoThread() {
        return CompletableFuture.supplyAsync(
                () -> "row",
                CompletableFuture.delayedExecutor(30, TimeUnit.MILLISECONDS, task -> new Thread(task).start()));
    }

    private static String work(Object item) {
        Work.spin(WORK);
        return "done";
    }

    /** A driver's own publisher, which Reactor's hooks never see. */
    private static final class Driver extends Mono<String> {
        @Override
        public void subscribe(CoreSubscriber<? super String> actual) {
            var value = new Operators.MonoSubscriber<String, String>(actual);
            actual.onSubscribe(value);
            var unused = fromAnIoThread().thenAccept(value::complete);
        }
    }

    private static Named<Supplier<Mono<?>>> chain(String name, Supplier<Mono<?>> chain) {
        return Named.of(name, chain);
    }

    static Stream<Named<Supplier<Mono<?>>>> chains() {
        return Stream.of(
                chain(
                        "publishOn",
                        () -> Mono.just("").publishOn(Schedulers.parallel()).map(ReactorHooksTest::work)),
                chain("subscribeOn", () -> Mono.fromCallable(() -> work("")).subscribeOn(Schedulers.boundedElastic())),
                chain("delay", () -> Mono.delay(ofMillis(5)).map(ReactorHooksTest::work)),
                chain("future", () -> Mono.fromFuture(fromAnIoThread()).map(ReactorHooksTest::work)),
                chain(
                        "future, then publishOn",
                        () -> Mono.fromFuture(fromAnIoThread())
                                .publishOn(Schedulers.parallel())
                                .map(ReactorHooksTest::work)),
                chain(
                        "one future after another",
                        () -> Mono.fromFuture(fromAnIoThread())
                                .flatMap(row -> Mono.fromFuture(fromAnIoThread()))
                                .flatMap(row ->
                                        Mono.fromCallable(() -> work(row)).subscribeOn(Schedulers.parallel()))),
                chain(
                        "callback",
                        () -> Mono.<String>create(sink -> {
                                    var unused = fromAnIoThread().thenAccept(sink::success);
                                })
                                .map(ReactorHooksTest::work)),
                chain("sink", () -> {
                    Sinks.One<String> sink = Sinks.one();
                    var unused = fromAnIoThread().thenAccept(sink::tryEmitValue);
                    return sink.asMono().single().map(ReactorHooksTest::work);
                }),
                chain("hidden sink, then flatMap", () -> {
                    Sinks.One<String> sink = Sinks.one();
                    var unused = fromAnIoThread().thenAccept(sink::tryEmitValue);
                    return sink.asMono().hide().flatMap(row -> Mono.fromCallable(() -> work(row)));
                }),
                chain("driver", () -> new Driver().single().map(ReactorHooksTest::work)),
                chain(
                        "parallel rails",
                        () -> Flux.range(0, 4)
                                .parallel(2)
                                .runOn(Schedulers.parallel())
                                .doOnNext(rail -> Work.spin(WORK.dividedBy(4)))
                                .then()),
                chain(
                        "ticks",
                        () -> Flux.interval(ofMillis(1))
                                .onBackpressureDrop()
                                .take(4, false)
                                .doOnNext(tick -> Work.spin(WORK.dividedBy(4)))
                                .then()));
    }

    private void serve(Supplier<Mono<?>> chain) {
        rpc.serve(
                        Rpc.UNARY,
                        Rpc.afterHalfClose(call ->
                                started.add(chain.get().subscribe(item -> {}, failure -> {}, () -> Rpc.answer(call)))))
                .start();
    }

    private double secondsOfOneCall() {
        double before = rpc.settledFigures(Rpc.UNARY).cpuSeconds();
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        rpc.settledFigures(Rpc.UNARY);
        eventually(() -> !Engine.of(rpc.resources).ledger().stacks().hasLateWork());
        return rpc.figures(Rpc.UNARY).cpuSeconds() - before;
    }

    @ParameterizedTest
    @MethodSource("chains")
    void workAnywhereInAChainIsBilledToItsCall(Supplier<Mono<?>> chain) {
        serve(chain);
        secondsOfOneCall();

        assertThat(secondsOfOneCall()).isBetween(0.099, 0.12);
        assertThat(rpc.figures(Rpc.UNARY).unmeasuredCalls()).isZero();
    }

    @Test
    void withFollowingOffTheCallCountsAsUnmeasured() {
        rpc.settings.cpu(cpu -> cpu.followAsync(false));
        serve(() -> Mono.just("").publishOn(Schedulers.parallel()).map(ReactorHooksTest::work));
        secondsOfOneCall();

        assertThat(secondsOfOneCall()).isLessThan(0.05);
        assertThat(rpc.figures(Rpc.UNARY).unmeasuredCalls()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void priorityTravelsWithTheBill(boolean ledgerIsOn) {
        List<Priority> seen = new CopyOnWriteArrayList<>();
        rpc.settings.cpu(cpu -> cpu.enabled(ledgerIsOn));
        rpc.settings.method(Rpc.UNARY.getFullMethodName(), method -> method.priority(Priority.CRITICAL));
        serve(() -> Mono.fromFuture(fromAnIoThread())
                .publishOn(Schedulers.boundedElastic())
                .doOnNext(row ->
                        seen.add(rpc.resources.currentCall().orElseThrow().priority())));

        rpc.call(Rpc.UNARY).code();

        assertThat(seen).containsExactly(Priority.CRITICAL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"share", "cache"})
    void whatASharedPublisherDoesIsNobodysButWhatACallDoesWithItIsThatCalls(String operator) {
        Supplier<Mono<String>> loader =
                () -> Mono.delay(ofMillis(5)).map(ReactorHooksTest::work).map(ReactorHooksTest::work);
        serve(() -> (operator.equals("cache")
                        ? loader.get().cache()
                        : loader.get().flux().share().single())
                .map(ReactorHooksTest::work));
        secondsOfOneCall();

        assertThat(secondsOfOneCall()).isBetween(0.099, 0.15);
    }

    @Test
    void whatACallLeavesTickingIsNotItsOwn() {
        List<Boolean> billed = new CopyOnWriteArrayList<>();
        Runnable tick = () -> billed.add(rpc.resources.currentCall().isPresent());
        serve(() -> Mono.fromRunnable(() -> {
            started.add(Schedulers.single().schedulePeriodically(tick, 0, 1, TimeUnit.MILLISECONDS));
            started.add(Flux.interval(ofMillis(1), Schedulers.single()).subscribe(count -> tick.run()));
        }));
        secondsOfOneCall();
        int before = billed.size() + 2;

        eventually(() -> billed.size() > before + 20);

        assertThat(List.copyOf(billed).subList(before, before + 20)).containsOnly(false);
    }

    @Test
    void aChainThatOutlivesItsCallIsFollowedForTenSecondsOnly() {
        var clocks = new FakeClocks();
        var billed = new AtomicReference<Boolean>();
        rpc.useDefaultsOn(clocks);
        serve(() -> Mono.fromRunnable(() -> started.add(Mono.delay(ofMillis(1))
                .doOnNext(tick -> billed.set(rpc.resources.currentCall().isPresent()))
                .repeat()
                .subscribe())));
        rpc.call(Rpc.UNARY).code();
        rpc.settledFigures(Rpc.UNARY);
        billed.set(null);
        eventually(() -> Boolean.TRUE.equals(billed.get()));

        eventually(() -> {
            clocks.pass(ofSeconds(1));
            return !billed.get();
        });
    }

    @Test
    void theHooksLeavePlainOperatorsAndContextPropagationAloneAndGoAtClose() {
        Runnable task = () -> {};
        Class<?> stock = Mono.create(sink -> {}).getClass();
        RpcResources resources = RpcResources.builder().build();

        try (resources;
                CpuScope scope = resources.cpu().open("scope")) {
            assertThat(Flux.range(0, 9).map(i -> i)).isInstanceOf(Fuseable.class);
            assertThat(Hooks.isAutomaticContextPropagationEnabled()).isFalse();
            assertThat(Schedulers.onSchedule(task)).isNotSameAs(task);
        }

        try (CpuScope scope = resources.cpu().open("scope")) {
            assertThat(Schedulers.onSchedule(task)).isSameAs(task);
            assertThat(Mono.create(sink -> {})).isExactlyInstanceOf(stock);
        }
    }

    @Test
    void aSecondLedgerInTheJvmFollowsSourcesToo() {
        try (RpcResources first = RpcResources.builder().build()) {
            serve(() -> Mono.fromFuture(fromAnIoThread()).map(ReactorHooksTest::work));

            assertThat(secondsOfOneCall()).isGreaterThan(0.099);
        }
    }

    @Test
    void aCallThatFeedsTheAppsOwnPipelineDoesNotPayForDrainingIt() {
        Sinks.Many<String> events = Sinks.many().unicast().onBackpressureBuffer();
        var billed = new CompletableFuture<Boolean>();
        serve(() -> Mono.fromRunnable(() -> events.tryEmitNext("event").orThrow()));
        started.add(events.asFlux()
                .publishOn(Schedulers.boundedElastic())
                .subscribe(event -> billed.complete(rpc.resources.currentCall().isPresent())));

        rpc.call(Rpc.UNARY).code();

        assertThat(billed.join()).isFalse();
    }

    @Test
    void aSinkOverflowsWhereItDoesWithNoHooks() {
        IntSupplier accepted = () -> {
            Sinks.Many<Integer> sink = Sinks.many().unicast().onBackpressureBuffer(new ArrayBlockingQueue<>(8));
            started.add(sink.asFlux()
                    .publishOn(Schedulers.immediate())
                    .concatMap(item -> Mono.never(), 32)
                    .subscribe());
            return (int) IntStream.range(0, 1000)
                    .filter(item -> sink.tryEmitNext(item).isSuccess())
                    .count();
        };
        int stock = accepted.getAsInt();

        try (RpcResources resources = RpcResources.builder().build();
                CpuScope scope = resources.cpu().open("scope")) {
            assertThat(accepted.getAsInt()).isEqualTo(stock);
        }
    }

    @Test
    void aSourceThatFusesStillDoes() {
        try (RpcResources resources = RpcResources.builder().build()) {
            Sinks.Many<Integer> sink = Sinks.many().replay().all();
            sink.tryEmitNext(1).orThrow();
            sink.tryEmitComplete().orThrow();
            Flux<Integer> mapped = sink.asFlux().map(item -> item + 1);

            assertThat(mapped).isInstanceOf(Fuseable.class);
            assertThat(mapped.map(item -> item + 1)
                            .publishOn(Schedulers.single())
                            .blockLast())
                    .isEqualTo(3);
        }
    }
}
