package io.github.rpcresources.stacks.defaults

import io.github.rpcresources.RpcResources
import io.micrometer.context.ContextRegistry
import io.micrometer.observation.ObservationRegistry
import java.util.concurrent.CompletableFuture
import java.util.concurrent.TimeUnit
import java.util.concurrent.locks.LockSupport
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.MethodSource
import reactor.core.publisher.Mono

/**
 * Runs the same random programs in an app without the starter and in one with it. Results, thread-locals, threads and
 * spans must be the same. `-Dprograms` says how many each kind of handler runs, and `-Dseed` where they start.
 */
class DefaultsDifferentialTest {
    private fun run(app: RunningApp, path: String): List<String> {
        val trace = Trace(app.context.getBean(ObservationRegistry::class.java))
        app.context.getBean(Recorder::class.java).trace = trace
        tenant = ThreadLocal()
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", tenant)
        val response = app.get(path, "owner")
        val helpers = mutableListOf<CompletableFuture<*>>()
        val deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1)
        var opened: Trace.Gate? = null
        while (!response.isDone || !helpers.all { it.isDone } || trace.unfinished.get() > 0) {
            check(System.nanoTime() < deadline) { "$path is stuck after ${trace.notes.joinToString("\n")}" }
            val gate = trace.gates.peek()
            if (gate == null || gate === opened) {
                LockSupport.parkNanos(100_000)
                continue
            }
            opened = gate
            trace.awaitIdle()
            helpers += if (gate.openedByARequest) app.get("/release", "releaser") else openOnANewThread(trace)
        }
        trace.awaitIdle()
        return trace.notes + trace.spans.toSortedMap().values + response.get().let { "${it.statusCode()} ${it.body()}" }
    }

    private fun openOnANewThread(trace: Trace) =
        CompletableFuture.runAsync({
            trace.takeTurn()
            trace.gates.remove().open()
        }) {
            Thread(it, "driver").start()
        }

    private fun runAll(setup: Setup, starter: Boolean): Map<String, List<String>> =
        RunningApp(ProgramApp::class.java, setup, starter).use { app ->
            assertThat(Mono.create<Int> {}.javaClass.name.startsWith("io.github.rpcresources")).isEqualTo(starter)
            var seed = Integer.getInteger("seed", 0) + 10_000 * setups().indexOf(setup)
            val paths =
                handlers(setup).flatMap { handler -> List(Integer.getInteger("programs", 5)) { "/$handler/${seed++}" } }
            paths
                .associateWith { run(app, it) }
                .also {
                    if (starter)
                        assertThat(app.context.getBean(RpcResources::class.java).snapshot().routes()).isNotEmpty
                }
        }

    @ParameterizedTest
    @MethodSource("setups")
    fun `the starter changes nothing that a program sees`(setup: Setup) {
        val stock = runAll(setup, starter = false)

        val measured = runAll(setup, starter = true)

        stock.forEach { (path, lines) ->
            assertThat(lines.last()).describedAs(path).startsWith(if ("failing" in path) "409" else "200")
            assertThat(measured[path]).describedAs(path).containsExactlyElementsOf(lines)
        }
        val lines = stock.values.flatten()
        assertThat(lines.any { it.startsWith("span") }).isEqualTo(setup.tracing)
        assertThat(lines).anyMatch { "tenant releaser" in it }
    }

    companion object {
        private val SHARED = listOf("mono", "flux", "entity", "suspend", "suspend-flow", "async", "failing")
        private val SERVLET = listOf("blocking", "callable", "streaming", "deferred")
        private val REACTIVE = listOf("routed", "filtered")

        /** Without propagation, Spring's own scopes leak round a `Flow`, and two runs without the starter differ. */
        private fun handlers(setup: Setup) =
            SHARED +
                (if (setup.stack == Stack.SERVLET) SERVLET else REACTIVE) +
                listOf("flow").filter { setup.propagation }

        @JvmStatic
        fun setups(): List<Setup> {
            val both = listOf(true, false)
            val onPlatformThreads =
                Stack.entries.flatMap { stack ->
                    both.flatMap { propagation -> both.map { Setup(stack, propagation, it, virtualThreads = false) } }
                }
            val onVirtualThreads = Stack.entries.flatMap { stack -> both.map { Setup(stack, it, it, true) } }
            return if (Runtime.version().feature() < 21) onPlatformThreads else onPlatformThreads + onVirtualThreads
        }
    }
}
