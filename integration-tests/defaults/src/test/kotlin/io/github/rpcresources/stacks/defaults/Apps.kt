package io.github.rpcresources.stacks.defaults

import java.net.URI
import java.net.http.HttpClient
import java.net.http.HttpRequest
import java.net.http.HttpResponse
import java.time.Duration
import java.util.concurrent.CompletableFuture
import org.springframework.beans.factory.support.RootBeanDefinition
import org.springframework.boot.autoconfigure.AutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.boot.context.annotation.ImportCandidates
import org.springframework.context.ApplicationContextInitializer
import org.springframework.context.support.GenericApplicationContext
import org.springframework.util.ClassUtils
import reactor.core.publisher.Hooks

enum class Stack {
    SERVLET,
    REACTIVE,
}

data class Setup(val stack: Stack, val propagation: Boolean, val tracing: Boolean, val virtualThreads: Boolean)

/** A running app, and a client for it. Run one at a time, since Reactor's hooks are the JVM's. */
class RunningApp(source: Class<*>, setup: Setup, starter: Boolean) : AutoCloseable {
    private val excluded =
        ImportCandidates.load(AutoConfiguration::class.java, null).filter {
            (!starter && it.startsWith("io.github.rpcresources")) || (!setup.tracing && ".tracing." in it)
        }

    val context =
        SpringApplicationBuilder(source)
            .properties(
                "server.port=0",
                "server.address=127.0.0.1",
                "server.shutdown=immediate",
                "spring.main.web-application-type=${setup.stack}",
                "spring.reactor.context-propagation=${if (setup.propagation) "auto" else "limited"}",
                "spring.threads.virtual.enabled=${setup.virtualThreads}",
                "management.tracing.sampling.probability=1",
                "spring.autoconfigure.exclude=${excluded.joinToString(",")}",
            )
            .initializers(
                ApplicationContextInitializer<GenericApplicationContext> {
                    if (setup.stack == Stack.REACTIVE) it.registerBeanDefinition("netty", netty())
                }
            )
            .run()

    val address = "http://127.0.0.1:${context.environment.getProperty("local.server.port")}"

    private val client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()

    fun get(path: String, tenant: String = "nobody"): CompletableFuture<HttpResponse<String>> =
        client.sendAsync(
            HttpRequest.newBuilder(URI(address + path)).header("tenant", tenant).timeout(Duration.ofMinutes(1)).build(),
            HttpResponse.BodyHandlers.ofString(),
        )

    override fun close() {
        context.close()
        Hooks.disableAutomaticContextPropagation()
    }

    /** Boot would choose Tomcat, which is here for the other stack. The factory's package depends on Boot's version. */
    private fun netty() =
        RootBeanDefinition(
            listOf("reactor.netty", "web.embedded.netty")
                .map { "org.springframework.boot.$it.NettyReactiveWebServerFactory" }
                .first { ClassUtils.isPresent(it, null) }
        )
}
