package io.github.rpcresources.stacks.defaults

import io.micrometer.observation.Observation
import io.micrometer.observation.ObservationRegistry
import java.time.Duration
import java.util.concurrent.Callable
import java.util.concurrent.CompletableFuture
import java.util.concurrent.Future
import kotlin.coroutines.ContinuationInterceptor
import kotlin.random.Random
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.asContextElement
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.future.await
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.withContext
import org.reactivestreams.Publisher
import org.springframework.core.task.AsyncTaskExecutor
import org.springframework.scheduling.annotation.Async
import reactor.core.publisher.Flux
import reactor.core.publisher.Mono
import reactor.core.publisher.Sinks
import reactor.core.scheduler.Schedulers

/** One step of a program, with the steps inside it. What [choice] stands for depends on the style that it is run in. */
data class Step(val choice: Int, val byARequest: Boolean, val inner: List<Step>)

fun program(seed: Int): List<Step> {
    val random = Random(seed)
    fun steps(depth: Int): List<Step> =
        List(if (depth == 0) 0 else 1 + random.nextInt(depth)) {
            Step(random.nextInt(Int.MAX_VALUE), random.nextBoolean(), steps(depth - 1))
        }
    return steps(3)
}

open class AsyncService {
    @Async
    open fun completable(work: () -> String): CompletableFuture<String> = CompletableFuture.completedFuture(work())

    @Async open fun future(work: () -> String): Future<String> = CompletableFuture.completedFuture(work())

    @Async open fun forget(work: () -> Unit) = work()
}

/**
 * Runs steps in Reactor, in coroutines or blocking, each of which can call the others. A run's result names its steps.
 */
class Programs(
    private val recorder: Recorder,
    private val observations: ObservationRegistry,
    private val service: AsyncService,
    private val executor: AsyncTaskExecutor,
) {
    private fun note(place: String) = place.also(recorder.trace::note)

    /** Has [open] run later, by another tenant's request or by a thread that works for none. */
    fun gate(step: Step, open: () -> Unit) {
        recorder.trace.gates += Trace.Gate(step.byARequest, open)
    }

    private fun later(step: Step) = CompletableFuture<String>().also { gate(step) { it.complete("later") } }

    private fun sink(step: Step) =
        Sinks.one<String>().also { gate(step) { it.tryEmitValue("sunk").orThrow() } }.asMono()

    private fun <T> Map<String, T>.chosenBy(step: Step) = entries.elementAt(step.choice % size)

    private fun noted(place: String) = Mono.fromCallable { note(place) }

    private val reactiveSteps: Map<String, (Step) -> Mono<String>> =
        mapOf(
            "publishOn" to { step -> reactive(step.inner).publishOn(Schedulers.parallel()) },
            "subscribeOn" to { step -> reactive(step.inner).subscribeOn(Schedulers.boundedElastic()) },
            "delay" to { step -> reactive(step.inner).delayElement(Duration.ofMillis(1)) },
            "timeout" to { step -> reactive(step.inner).timeout(Duration.ofMinutes(1)) },
            "future" to { step -> Mono.fromFuture(later(step)) },
            "done future" to { _ -> Mono.fromFuture(CompletableFuture.completedFuture("done")) },
            "create" to { step -> Mono.create { sink -> gate(step) { sink.success("created") } } },
            "sink" to { step -> sink(step) },
            "sink, mapped" to { step -> sink(step).map(::note).map(::note) },
            "sink, flat" to { step -> sink(step).flatMap { reactive(step.inner) } },
            "driver" to { step -> Mono.from(Publisher<String> { sink(step).subscribe(it) }).map(::note) },
            "many" to
                { step ->
                    val many = Sinks.many().unicast().onBackpressureBuffer<String>()
                    gate(step) {
                        listOf("a", "b", "c").forEach { many.tryEmitNext(it).orThrow() }
                        many.tryEmitComplete().orThrow()
                    }
                    many.asFlux().filter { it != "b" }.map(::note).reduce(String::plus)
                },
            "flux" to
                { step ->
                    Flux.create { sink -> gate(step) { sink.next(1).next(2).complete() } }
                        .concatMap { reactive(step.inner) }
                        .reduce(String::plus)
                },
            "cache" to { step -> reactive(step.inner).cache().map(::note) },
            "share" to { step -> reactive(step.inner).share().map(::note) },
            "refCount" to { step -> reactive(step.inner).flux().share().map(::note).single() },
            "zip" to { step -> Mono.zip(sink(step), noted("zipped")).map { it.t1 + it.t2 } },
            "failure" to
                { step ->
                    Mono.create<String> { sink -> gate(step) { sink.error(IllegalStateException("failed")) } }
                        .onErrorResume { noted("$it") }
                },
            "cancel" to { step -> Mono.never<String>().doOnCancel { note("cancelled") }.or(sink(step)) },
            "tenant" to { step -> reactive(step.inner).contextWrite { it.put("tenant", "inner") } },
            "handle" to { step -> reactive(step.inner).handle { item, sink -> sink.next(item + note("handling")) } },
            "context" to
                { _ ->
                    Mono.deferContextual { context ->
                        Mono.just("${context.stream().map { "${it.key}" }.sorted().toList()}")
                    }
                },
            "@Async" to { step -> Mono.fromFuture(service.completable { blocking(step.inner) }) },
            "coroutine" to { step -> mono(Dispatchers.Unconfined) { suspending(step.inner) } },
        )

    fun reactive(steps: List<Step>): Mono<String> =
        steps.fold(noted("start")) { before, step ->
            val (name, run) = reactiveSteps.chosenBy(step)
            before.flatMap { sofar -> run(step).map { "$sofar, ${note(name)}($it)" } }
        }

    private val suspendingSteps: Map<String, suspend (Step) -> String> =
        mapOf(
            "delay" to { _ -> "delayed".also { suspendOnTheTimer() } },
            "deferred" to { step -> CompletableDeferred<String>().also { gate(step) { it.complete("set") } }.await() },
            "future" to { step -> later(step).await() },
            "IO" to { step -> withContext(Dispatchers.IO) { suspending(step.inner) } },
            "named" to { step -> withContext(CoroutineName("named")) { suspending(step.inner) } },
            "child" to { step -> coroutineScope { async(Dispatchers.Default) { suspending(step.inner) }.await() } },
            "element" to { step -> withContext(tenant.asContextElement("element")) { suspending(step.inner) } },
            "flow" to { step -> flow { emit(suspending(step.inner)) }.single() },
            "context" to
                { _ ->
                    currentCoroutineContext()
                        .fold(listOf<String>()) { names, element -> names + element.javaClass.name }
                        .filterNot { it.startsWith("io.github.rpcresources.async") }
                        .toString()
                },
            "Reactor" to { step -> reactive(step.inner).awaitSingle() },
            "@Async" to { step -> service.completable { blocking(step.inner) }.await() },
        )

    /** A delay that is over too soon does not suspend. An unconfined coroutine then stays on its thread. */
    private suspend fun suspendOnTheTimer() {
        val unconfined = currentCoroutineContext()[ContinuationInterceptor] == Dispatchers.Unconfined
        do delay(1) while (unconfined && "DefaultExecutor" !in Thread.currentThread().name)
    }

    suspend fun suspending(steps: List<Step>): String =
        steps.fold(note("start")) { sofar, step ->
            val (name, run) = suspendingSteps.chosenBy(step)
            val result = run(step)
            "$sofar, ${note(name)}($result)"
        }

    private val blockingSteps: Map<String, (Step) -> String> =
        mapOf(
            "@Async" to { step -> service.completable { blocking(step.inner) }.get() },
            "@Async future" to { step -> service.future { blocking(step.inner) }.get() },
            "@Async void" to
                { step ->
                    CompletableFuture<String>().also { service.forget { it.complete(blocking(step.inner)) } }.get()
                },
            "@Async failure" to { _ -> "${runCatching { service.future { error(note("failing")) }.get() }}" },
            "submit" to { step -> executor.submit(Callable { blocking(step.inner) }).get() },
            "stage" to { step -> later(step).thenApply(::note).thenApplyAsync(::note, executor).get() },
            "observed" to
                { step ->
                    val observation = Observation.start("step", observations)
                    observation.openScope().use { blocking(step.inner) }.also { observation.stop() }
                },
            "Reactor" to { step -> reactive(step.inner).block()!! },
        )

    fun blocking(steps: List<Step>): String =
        steps.fold(note("start")) { sofar, step ->
            val (name, run) = blockingSteps.chosenBy(step)
            val result = run(step)
            "$sofar, ${note(name)}($result)"
        }
}
