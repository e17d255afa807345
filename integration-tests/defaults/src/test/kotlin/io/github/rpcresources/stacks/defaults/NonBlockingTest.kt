package io.github.rpcresources.stacks.defaults

import java.time.Duration
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.locks.ReentrantLock
import java.util.concurrent.locks.ReentrantReadWriteLock
import kotlinx.coroutines.delay
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.context.annotation.Bean
import org.springframework.context.annotation.Import
import org.springframework.http.ResponseEntity
import org.springframework.scheduling.annotation.EnableAsync
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.reactive.function.server.ServerResponse
import org.springframework.web.reactive.function.server.bodyValueAndAwait
import org.springframework.web.reactive.function.server.coRouter
import reactor.blockhound.BlockHound
import reactor.core.publisher.Flux
import reactor.core.publisher.Mono

@EnableAutoConfiguration
@EnableAsync
@Import(AsyncService::class)
@RestController
class NonBlockingApp(private val service: AsyncService) {
    @GetMapping("/flux") fun flux() = Flux.just("a", "b")

    @GetMapping("/entity") fun entity() = ResponseEntity.ok(flux())

    @GetMapping("/delayed") fun delayed() = Mono.delay(Duration.ofMillis(1)).cache().map { "late" }

    @GetMapping("/async") fun async() = Mono.fromFuture(service.completable { "done" })

    @GetMapping("/suspend") suspend fun suspending() = delay(1).toString()

    @Bean fun routes() = coRouter { GET("/routed") { ServerResponse.ok().bodyValueAndAwait(suspending()) } }
}

/**
 * BlockHound sees a lock only when threads meet at it. So here taking one counts as blocking, if it is the starter's
 * doing.
 */
class NonBlockingTest {
    private val blocked = ConcurrentHashMap.newKeySet<List<StackTraceElement>>()
    private val looking = ThreadLocal.withInitial { false }

    private fun noteBlocking() {
        if (!looking.get()) {
            looking.set(true)
            blocked += Throwable().stackTrace.dropWhile { !it.className.startsWith("reactor.blockhound") }
            looking.set(false)
        }
    }

    /**
     * The starter's frames are below the app's and Reactor's too, so what counts is who called the libraries on top.
     */
    private fun isTheStarters(stack: List<StackTraceElement>) =
        stack.map { it.className }.firstOrNull { !HELPERS.containsMatchIn(it) }?.contains(STARTER) == true

    @Test
    fun `the starter takes no lock and waits for nothing on an event loop`() {
        BlockHound.builder()
            .loadIntegrations()
            .markAsBlocking(ReentrantLock::class.java, "lock", "()V")
            .markAsBlocking(ReentrantReadWriteLock.ReadLock::class.java, "lock", "()V")
            .markAsBlocking(ReentrantReadWriteLock.WriteLock::class.java, "lock", "()V")
            .blockingMethodCallback { noteBlocking() }
            .install()
        val setup = Setup(Stack.REACTIVE, propagation = true, tracing = true, virtualThreads = false)

        RunningApp(NonBlockingApp::class.java, setup, starter = true).use { app ->
            for (path in listOf("/flux", "/entity", "/delayed", "/async", "/suspend", "/routed", "/actuator/health")) {
                assertThat(List(16) { app.get(path) }.map { it.get().statusCode() }).describedAs(path).containsOnly(200)
            }
            assertThat(app.get("/missing").get().statusCode()).isEqualTo(404)
        }

        assertThat(blocked).describedAs("the locks of Spring and the JDK").isNotEmpty
        assertThat(blocked.filter(::isTheStarters).map { it.take(16).joinToString("\n", "\n") }).isEmpty()
    }

    private companion object {
        val STARTER = Regex("^io\\.github\\.rpcresources\\.(?!stacks)")
        val HELPERS =
            Regex(
                "^(java|jdk|sun|reactor\\.blockhound|org\\.HdrHistogram|io\\.micrometer\\.(core|prom\\w+)|io\\.prometheus" +
                    "|org\\.springframework\\.(util|beans|core|context)|org\\.slf4j|ch\\.qos|org\\.apache\\.commons)\\."
            )
    }
}
