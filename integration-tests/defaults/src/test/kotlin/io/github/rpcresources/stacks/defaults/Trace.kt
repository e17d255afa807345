package io.github.rpcresources.stacks.defaults

import brave.handler.MutableSpan
import brave.handler.SpanHandler
import brave.propagation.TraceContext
import io.micrometer.observation.Observation
import io.micrometer.observation.ObservationHandler
import io.micrometer.observation.ObservationRegistry
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.locks.LockSupport
import org.slf4j.MDC

/** Each program has its own, since Spring and coroutines themselves sometimes leave a value on a thread. */
@Volatile var tenant = ThreadLocal<String>()

/**
 * What one program saw. Observations and spans are numbered as they start, so that two runs can be compared.
 *
 * Threads take turns: each waits at a note until the one before it is idle. So a result is never ready before its
 * reader has subscribed or suspended, and a program takes the same threads every time.
 */
class Trace(private val observations: ObservationRegistry) {
    class Gate(val openedByARequest: Boolean, val open: () -> Unit)

    val gates = LinkedBlockingQueue<Gate>()
    val observed = CopyOnWriteArrayList<Observation.Context>()
    val spanIds = CopyOnWriteArrayList<String>()
    val spans = ConcurrentHashMap<Int, String>()
    val unfinished = AtomicInteger()
    val notes = CopyOnWriteArrayList<String>()

    @Volatile private var turn: Thread? = null

    fun note(place: String) {
        takeTurn()
        val thread = Thread.currentThread().name.replace(Regex("\\d+"), "")
        val observation = observed.indexOf(observations.currentObservation?.context)
        val span = spanIds.indexOf(MDC.get("spanId"))
        notes += "$place: on $thread, tenant ${tenant.get()}, observation $observation, span $span"
    }

    fun takeTurn() {
        if (turn !== Thread.currentThread()) awaitIdle()
        turn = Thread.currentThread()
    }

    fun awaitIdle() {
        while (turn?.let(::isIdle) == false) LockSupport.parkNanos(100_000)
    }

    /** An event loop waits in native code, where it counts as runnable. */
    private fun isIdle(thread: Thread) =
        when (thread.state) {
            Thread.State.WAITING,
            Thread.State.TIMED_WAITING,
            Thread.State.TERMINATED -> true
            else ->
                thread.stackTrace.take(1).any { it.isNativeMethod && Regex("(?i)wait|poll|kevent") in it.methodName }
        }
}

/** Holds the trace of the program that is running, and tells it of observations and spans. */
class Recorder : SpanHandler(), ObservationHandler<Observation.Context> {
    @Volatile var trace = Trace(ObservationRegistry.NOOP)

    override fun supportsContext(context: Observation.Context) = true

    override fun onStart(context: Observation.Context) {
        trace.observed += context
        trace.unfinished.incrementAndGet()
    }

    override fun onStop(context: Observation.Context) {
        trace.unfinished.decrementAndGet()
    }

    override fun begin(context: TraceContext, span: MutableSpan, parent: TraceContext?): Boolean {
        trace.spanIds += context.spanIdString()
        trace.unfinished.incrementAndGet()
        return true
    }

    override fun end(context: TraceContext, span: MutableSpan, cause: Cause): Boolean {
        // On Boot 3.2 the outcome is unknown whenever Netty cancels a response that it has sent, which is a race.
        val tags = span.tags().filterKeys { !it.startsWith("rpc.resources.") && it != "outcome" }.toSortedMap()
        val parent = trace.spanIds.indexOf(context.parentIdString())
        val text = "span ${span.name()}: ${span.kind()}, in $parent, $tags, ${span.error()}"
        trace.spans[trace.spanIds.indexOf(context.spanIdString())] = text.replace(Regex(":\\d+/"), "/")
        trace.unfinished.decrementAndGet()
        return true
    }
}
