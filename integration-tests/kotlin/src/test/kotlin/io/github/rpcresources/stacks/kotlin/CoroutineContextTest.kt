package io.github.rpcresources.stacks.kotlin

import io.github.rpcresources.RpcResources
import io.micrometer.context.ContextRegistry
import io.micrometer.observation.ObservationRegistry
import java.net.URI
import java.util.concurrent.CompletableFuture
import java.util.concurrent.TimeUnit
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.reactor.awaitSingleOrNull
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.boot.autoconfigure.AutoConfiguration
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.boot.context.annotation.ImportCandidates
import org.springframework.context.annotation.Bean
import org.springframework.core.annotation.Order
import org.springframework.web.bind.annotation.ExceptionHandler
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.bind.annotation.RestControllerAdvice
import org.springframework.web.reactive.function.server.ServerResponse
import org.springframework.web.reactive.function.server.bodyValueAndAwait
import org.springframework.web.reactive.function.server.coRouter
import org.springframework.web.server.CoWebExceptionHandler
import org.springframework.web.server.CoWebFilter
import org.springframework.web.server.CoWebFilterChain
import org.springframework.web.server.ServerWebExchange
import org.springframework.web.server.WebFilter
import reactor.core.publisher.Hooks
import reactor.core.publisher.Mono

private val TENANT = ThreadLocal<String>()

private class Advised : RuntimeException()

@EnableAutoConfiguration
@RestController
@RestControllerAdvice
class TenantApp(private val observations: ObservationRegistry) {
    val waiting = CompletableFuture<Unit>()
    private val gate = CompletableDeferred<Unit>()

    private suspend fun seen(): String {
        val elements =
            currentCoroutineContext()
                .fold(listOf<String>()) { names, element -> names + element.javaClass.name }
                .filterNot { it.startsWith("io.github.rpcresources.async") }
        return "tenant=${TENANT.get()} observed=${observations.currentObservation != null} $elements"
    }

    private suspend fun seenLater(): String {
        delay(20)
        return seen()
    }

    @GetMapping("/method") suspend fun method() = seenLater()

    @GetMapping("/flow") suspend fun items() = flow { emit(seenLater()) }

    @GetMapping("/advised") suspend fun advised(): String = throw Advised()

    @GetMapping("/failing") suspend fun failing(): String = error("failed")

    @GetMapping("/await")
    suspend fun await() = coroutineScope {
        val released =
            async(start = CoroutineStart.UNDISPATCHED) {
                gate.await()
                seen()
            }
        waiting.complete(Unit)
        released.await()
    }

    @GetMapping("/release") suspend fun release() = gate.complete(Unit).toString()

    @ExceptionHandler(Advised::class) suspend fun advise() = seenLater()

    @Bean
    fun routes() = coRouter {
        GET("/function") { ServerResponse.ok().bodyValueAndAwait(seenLater()) }
        GET("/function-advised") { throw Advised() }
        "/provided"
            .nest {
                context { CoroutineName("provided") }
                GET("") { ServerResponse.ok().bodyValueAndAwait(seenLater()) }
            }
    }

    @Bean
    @Order(-10)
    fun lastResort() =
        object : CoWebExceptionHandler() {
            override suspend fun coHandle(exchange: ServerWebExchange, ex: Throwable) {
                val text = exchange.response.bufferFactory().wrap(seenLater().toByteArray())
                exchange.response.writeWith(Mono.just(text)).awaitSingleOrNull()
            }
        }

    @Bean
    fun tenants(): WebFilter {
        val suspending =
            object : CoWebFilter() {
                override suspend fun filter(exchange: ServerWebExchange, chain: CoWebFilterChain) =
                    chain.filter(exchange)
            }
        return WebFilter { exchange, chain ->
            val query = exchange.request.queryParams
            if ("default" in query.keys) {
                exchange.attributes.putIfAbsent(CoWebFilter.COROUTINE_CONTEXT_ATTRIBUTE, CoroutineName("default"))
            }
            (if ("suspend" in query.keys) suspending.filter(exchange, chain) else chain.filter(exchange)).contextWrite {
                it.put("tenant", exchange.request.path.value())
            }
        }
    }
}

/** Whatever Spring starts a coroutine for has the context and the thread-locals that it has without the starter. */
class CoroutineContextTest {
    @BeforeEach
    fun propagateTenants() {
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT)
    }

    @AfterEach
    fun stopPropagating() {
        ContextRegistry.getInstance().removeThreadLocalAccessor("tenant")
        Hooks.disableAutomaticContextPropagation()
    }

    private fun answers(propagation: String, starter: Boolean): Map<String, String> {
        val excluded =
            ImportCandidates.load(AutoConfiguration::class.java, null).filter {
                !starter && it.startsWith("io.github.rpcresources")
            }
        SpringApplicationBuilder(TenantApp::class.java)
            .properties(
                "server.port=0",
                "server.address=127.0.0.1",
                "spring.grpc.server.enabled=false",
                "spring.reactor.context-propagation=$propagation",
                "spring.autoconfigure.exclude=${excluded.joinToString(",")}",
            )
            .run()
            .use { app ->
                assertThat(app.getBeansOfType(RpcResources::class.java).isNotEmpty()).isEqualTo(starter)
                val port = app.environment.getProperty("local.server.port")
                fun get(path: String) = URI("http://127.0.0.1:$port$path").toURL().readText()
                val answers =
                    listOf("/method", "/flow", "/advised", "/failing", "/function", "/function-advised", "/provided")
                        .flatMap { listOf(it, "$it?suspend", "$it?default") }
                        .associateWith(::get)
                val awaited = CompletableFuture.supplyAsync { get("/await") }
                app.getBean(TenantApp::class.java).waiting.get(30, TimeUnit.SECONDS)
                get("/release")
                return answers + ("/await" to awaited.get(30, TimeUnit.SECONDS))
            }
    }

    @ParameterizedTest
    @ValueSource(strings = ["auto", "limited"])
    fun `coroutines see what they see without the starter`(propagation: String) {
        val stock = answers(propagation, starter = false)

        assertThat(answers(propagation, starter = true)).containsExactlyEntriesOf(stock)
        if (propagation == "auto") {
            assertThat(stock["/method"]).startsWith("tenant=/method observed=true")
            assertThat(stock["/await"]).startsWith("tenant=/await observed=true")
        }
    }
}
