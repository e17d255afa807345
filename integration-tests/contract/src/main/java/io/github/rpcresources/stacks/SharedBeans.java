package io.github.rpcresources.stacks;

import io.github.rpcresources.grpc.CallerResolver;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The part of a Spring app that is the same on every stack. */
@EnableAsync
@Import(PriorityRule.class)
@Configuration(proxyBeanMethods = false)
public class SharedBeans {
    static final ThreadLocal<String> TRACE = ThreadLocal.withInitial(() -> "none");

    @Bean
    TaskDecorator traceCarrier() {
        return task -> {
            String trace = TRACE.get();
            return () -> {
                TRACE.set(trace);
                try {
                    task.run();
                } finally {
                    TRACE.remove();
                }
            };
        };
    }

    @Bean
    CallerResolver principals() {
        return Authentication.principals();
    }

    @Bean
    Jobs jobs() {
        return new Jobs();
    }

    /** Works in Spring MVC and in WebFlux. */
    @RestController
    static class Pages {
        @GetMapping({"/work/plain", "/work/urgent"})
        String page() {
            return "done";
        }
    }

    /** Each job burns CPU, and tells where it ran and with which trace. */
    public static class Jobs {
        @Async
        public CompletableFuture<String> plain() {
            return run();
        }

        @Async("chores")
        public CompletableFuture<String> chore() {
            return run();
        }

        private static CompletableFuture<String> run() {
            return CompletableFuture.completedFuture(
                    WorkService.spin(Thread.currentThread().getName() + " " + TRACE.get()));
        }
    }
}
