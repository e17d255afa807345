package io.github.rpcresources.stacks.kotlin

import io.github.rpcresources.RpcResources
import io.github.rpcresources.test.Costs
import io.grpc.BindableService
import io.grpc.CallOptions
import io.grpc.Grpc
import io.grpc.InsecureChannelCredentials
import io.grpc.MethodDescriptor
import io.grpc.ServerServiceDefinition
import io.grpc.kotlin.ServerCalls
import io.grpc.stub.ClientCalls
import java.io.InputStream
import java.lang.management.ManagementFactory
import java.net.URI
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.concurrent.TimeUnit
import kotlin.coroutines.EmptyCoroutineContext
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.future.await
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.context.annotation.Bean
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.PathVariable
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.reactive.function.server.ServerResponse
import org.springframework.web.reactive.function.server.bodyValueAndAwait
import org.springframework.web.reactive.function.server.coRouter
import org.springframework.web.server.CoWebFilter
import org.springframework.web.server.CoWebFilterChain
import org.springframework.web.server.ServerWebExchange
import org.springframework.web.server.WebFilter
import reactor.core.publisher.Mono

private object Text : MethodDescriptor.Marshaller<String> {
    override fun stream(value: String): InputStream = value.byteInputStream()

    override fun parse(stream: InputStream): String = stream.readBytes().decodeToString()
}

private val WORK =
    MethodDescriptor.newBuilder(Text, Text)
        .setType(MethodDescriptor.MethodType.UNARY)
        .setFullMethodName("test.Kotlin/Work")
        .build()

private fun burn(millis: Long) {
    val threads = ManagementFactory.getThreadMXBean()
    val end = threads.currentThreadCpuTime + millis * 1_000_000
    while (threads.currentThreadCpuTime < end) Thread.onSpinWait()
}

/** Each shape uses 200 ms of CPU, after it has suspended. */
private suspend fun work(shape: String): String {
    delay(2)
    when (shape) {
        "delay" -> burn(200)
        "dispatchers" ->
            repeat(2) {
                withContext(Dispatchers.IO) { burn(50) }
                burn(50)
            }
        "nested" ->
            withContext(CoroutineName("outer")) {
                withContext(CoroutineName("inner")) {
                    burn(50)
                    yield()
                    delay(1)
                    burn(50)
                }
                burn(100)
            }
        "children" -> coroutineScope { List(4) { async(Dispatchers.Default) { burn(50) } }.awaitAll() }
        "future" -> {
            CompletableFuture.runAsync({}, CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS)).await()
            burn(200)
        }
        "reactor" -> Mono.delay(Duration.ofMillis(5)).doOnNext { burn(200) }.awaitSingle()
        "flow" ->
            flow {
                    repeat(4) {
                        burn(25)
                        emit(it)
                    }
                }
                .flowOn(Dispatchers.IO)
                .collect { burn(25) }
    }
    return shape
}

@EnableAutoConfiguration
@RestController
class SuspendingApp {
    @Bean
    fun service() = BindableService {
        ServerServiceDefinition.builder("test.Kotlin")
            .addMethod(ServerCalls.unaryServerMethodDefinition(EmptyCoroutineContext, WORK, ::work))
            .build()
    }

    @GetMapping("/work/{shape}") suspend fun handle(@PathVariable("shape") shape: String) = work(shape)

    @GetMapping("/filtered") fun filtered() = burn(200).toString()

    @Bean fun routes() = coRouter { GET("/routed") { ServerResponse.ok().bodyValueAndAwait(work("dispatchers")) } }

    @Bean
    fun suspendingFilter(): WebFilter {
        val suspending =
            object : CoWebFilter() {
                override suspend fun filter(exchange: ServerWebExchange, chain: CoWebFilterChain) {
                    delay(2)
                    chain.filter(exchange)
                }
            }
        return WebFilter { exchange, chain ->
            if (exchange.request.uri.query == null) chain.filter(exchange) else suspending.filter(exchange, chain)
        }
    }
}

/** Covers `CoroutineAccounting`, `CoroutineWorkContext`, `HandlerCoroutines` and `ResumedAccountingFilter`. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CoroutinesTest {
    private val app =
        SpringApplicationBuilder(SuspendingApp::class.java)
            .properties(
                "server.port=0",
                "server.address=127.0.0.1",
                "spring.grpc.server.port=0",
                "spring.grpc.server.address=127.0.0.1",
            )
            .run()
    private val resources = app.getBean(RpcResources::class.java)
    private val channel =
        Grpc.newChannelBuilderForAddress(
                "127.0.0.1",
                app.getBean(GrpcServerLifecycle::class.java).port,
                InsecureChannelCredentials.create(),
            )
            .build()

    @AfterAll
    fun stop() {
        channel.shutdownNow()
        app.close()
    }

    private fun call(shape: String) = ClientCalls.blockingUnaryCall(channel, WORK, CallOptions.DEFAULT, shape)

    private fun get(shape: String) = fetch("/work/$shape")

    private fun fetch(path: String) =
        URI("http://127.0.0.1:${app.environment.getProperty("local.server.port")}$path").toURL().readText()

    private fun assertBilled(name: String, request: () -> String) {
        Costs.measure<Exception>(resources) { request() }

        val costs = Costs.measure<Exception>(resources) { request() }

        costs
            .of(name)
            .assertThat()
            .hadCalls(1)
            .usedCpuAtLeast(Duration.ofMillis(199))
            .usedCpuAtMost(Duration.ofMillis(240))
    }

    @ParameterizedTest
    @ValueSource(strings = ["delay", "dispatchers", "nested", "children", "future", "reactor", "flow"])
    fun `a suspending handler is billed to its method or route`(shape: String) {
        assertBilled(WORK.fullMethodName) { call(shape) }
        assertBilled("GET /work/{shape}") { get(shape) }
    }

    @Test
    fun `a suspending function of a router is billed to its route`() {
        assertBilled("GET /routed") { fetch("/routed") }
    }

    @Test
    fun `a handler behind a filter that suspends is billed to its route`() {
        assertBilled("GET /filtered") { fetch("/filtered?suspend") }
        assertBilled("GET /work/{shape}") { fetch("/work/dispatchers?suspend") }
    }

    @Test
    fun `calls that share threads leave none of them on a bill`() {
        Costs.measure<Exception>(resources) {
            List(200) { CompletableFuture.supplyAsync { if (it % 2 == 0) call("none") else get("none") } }
                .forEach { it.join() }
        }

        val carried = runBlocking {
            List(100) { async(Dispatchers.Default) { resources.currentCall().isPresent } }.awaitAll()
        }

        assertThat(carried).containsOnly(false)
    }
}
