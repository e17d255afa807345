package io.github.rpcresources.stacks.defaults

import io.micrometer.observation.ObservationRegistry
import jakarta.servlet.Filter
import jakarta.servlet.http.HttpServletRequest
import java.util.concurrent.Callable
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.withContext
import org.springframework.beans.factory.annotation.Qualifier
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication
import org.springframework.context.annotation.Bean
import org.springframework.context.annotation.Import
import org.springframework.core.task.AsyncTaskExecutor
import org.springframework.core.task.support.ContextPropagatingTaskDecorator
import org.springframework.http.HttpStatus
import org.springframework.http.ResponseEntity
import org.springframework.scheduling.annotation.EnableAsync
import org.springframework.web.bind.annotation.ExceptionHandler
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.PathVariable
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.context.request.async.DeferredResult
import org.springframework.web.reactive.function.server.ServerResponse
import org.springframework.web.reactive.function.server.bodyValueAndAwait
import org.springframework.web.reactive.function.server.coRouter
import org.springframework.web.server.CoWebFilter
import org.springframework.web.server.CoWebFilterChain
import org.springframework.web.server.ServerWebExchange
import org.springframework.web.server.WebFilter
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody
import reactor.core.publisher.Flux

/** Runs the program of a seed, from each kind of handler. */
@EnableAutoConfiguration
@EnableAsync
@Import(SharedHandlers::class, ServletHandlers::class, ReactiveHandlers::class)
class ProgramApp {
    @Bean fun recorder() = Recorder()

    @Bean fun service() = AsyncService()

    @Bean
    @ConditionalOnProperty("spring.reactor.context-propagation", havingValue = "auto")
    fun decorator() = ContextPropagatingTaskDecorator()

    @Bean
    fun programs(
        recorder: Recorder,
        observations: ObservationRegistry,
        service: AsyncService,
        @Qualifier("applicationTaskExecutor") executor: AsyncTaskExecutor,
    ) = Programs(recorder, observations, service, executor)
}

private fun <T> asTenant(name: String, work: () -> T): T {
    val before: String? = tenant.get()
    tenant.set(name)
    try {
        return work()
    } finally {
        tenant.set(before)
    }
}

class Failure(val seed: Int) : RuntimeException("failure $seed")

@RestController
class SharedHandlers(
    private val programs: Programs,
    private val service: AsyncService,
    private val recorder: Recorder,
) {
    @GetMapping("/mono/{seed}") fun mono(@PathVariable("seed") seed: Int) = programs.reactive(program(seed))

    @GetMapping("/flux/{seed}")
    fun flux(@PathVariable("seed") seed: Int) = mono(seed).flatMapMany { Flux.just(it, " and more") }

    @GetMapping("/entity/{seed}") fun entity(@PathVariable("seed") seed: Int) = ResponseEntity.ok(flux(seed))

    @GetMapping("/suspend/{seed}")
    suspend fun suspending(@PathVariable("seed") seed: Int) = programs.suspending(program(seed))

    @GetMapping("/flow/{seed}") fun items(@PathVariable("seed") seed: Int) = flow { emit(suspending(seed)) }

    @GetMapping("/suspend-flow/{seed}")
    suspend fun itemsLater(@PathVariable("seed") seed: Int) = flowOf(suspending(seed), " and more")

    @GetMapping("/async/{seed}")
    fun async(@PathVariable("seed") seed: Int) =
        recorder.trace.takeTurn().let { service.completable { programs.blocking(program(seed)) } }

    @GetMapping("/failing/{seed}")
    suspend fun failing(@PathVariable("seed") seed: Int): String {
        suspending(seed)
        throw Failure(seed)
    }

    @ExceptionHandler
    fun failed(failure: Failure) = ResponseEntity.status(HttpStatus.CONFLICT).body("${failure.message}")

    @GetMapping("/release")
    fun release(): String {
        recorder.trace.takeTurn()
        asTenant("releaser", recorder.trace.gates.remove().open)
        return "released"
    }
}

@RestController
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
class ServletHandlers(private val programs: Programs, private val recorder: Recorder) {
    @GetMapping("/blocking/{seed}") fun blocking(@PathVariable("seed") seed: Int) = programs.blocking(program(seed))

    @GetMapping("/callable/{seed}")
    fun callable(@PathVariable("seed") seed: Int) = Callable { blocking(seed) }.also { recorder.trace.takeTurn() }

    @GetMapping("/streaming/{seed}")
    fun streaming(@PathVariable("seed") seed: Int) = StreamingResponseBody {
        it.write(blocking(seed).toByteArray())
    }
        .also { recorder.trace.takeTurn() }

    @GetMapping("/deferred/{seed}")
    fun deferred(@PathVariable("seed") seed: Int): DeferredResult<String> {
        val result = DeferredResult<String>()
        val answer = blocking(seed)
        programs.gate(program(seed).first()) { result.setResult(answer) }
        return result
    }

    @Bean
    fun tenants() = Filter { request, response, chain ->
        asTenant((request as HttpServletRequest).getHeader("tenant")) { chain.doFilter(request, response) }
    }
}

@RestController
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
class ReactiveHandlers(private val programs: Programs) {
    @GetMapping("/filtered/{seed}")
    suspend fun filtered(@PathVariable("seed") seed: Int) = programs.suspending(program(seed))

    @Bean
    fun routes() = coRouter {
        GET("/routed/{seed}") {
            ServerResponse.ok().bodyValueAndAwait(programs.suspending(program(it.pathVariable("seed").toInt())))
        }
    }

    @Bean
    fun tenants(): WebFilter {
        val suspending =
            object : CoWebFilter() {
                override suspend fun filter(exchange: ServerWebExchange, chain: CoWebFilterChain) =
                    withContext(CoroutineName("filter")) { chain.filter(exchange) }
            }
        return WebFilter { exchange, chain ->
            val suspends = exchange.request.path.value().startsWith("/filtered")
            (if (suspends) suspending.filter(exchange, chain) else chain.filter(exchange)).contextWrite {
                it.put("tenant", exchange.request.headers.getFirst("tenant")!!)
            }
        }
    }
}
