package io.github.rpcresources.autoconfigure.http;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Facts;
import jakarta.servlet.ServletContext;
import java.util.List;
import java.util.Map;
import org.springframework.web.context.WebApplicationContext;

/** Names a set-up that leaves the servlet container no thread on which to see how important a new request is. */
final class ContainerThreadsCheck implements Advisor.Rule {
    private static final String LIMIT = "rpc-resources.slots.limit";

    /** An adaptive limit lets about this many requests run, however small the bottleneck. */
    private static final int LEAST_ADAPTIVE_LIMIT = 16;

    private final ContainerThreads threads;
    private final WebApplicationContext context;

    ContainerThreadsCheck(ContainerThreads threads, WebApplicationContext context) {
        this.threads = threads;
        this.context = context;
    }

    @Override
    public List<Advice> advise(Facts facts) {
        ServletContext servlets = context.getServletContext();
        if (!facts.settings().limitsSlots() || servlets == null) {
            return List.of();
        }
        if (ContainerThreads.selectsOnVirtualThreads(servlets)) {
            return List.of(new Advice(
                    LIMIT,
                    "Jetty reads its sockets on virtual threads. If a flood of requests computes on every carrier, new requests"
                            + " wait unread, whatever their priority.",
                    "Restart with the limit set and enforced. If the app gives Jetty a pool of its own, make that a"
                            + " QueuedThreadPool with a virtual-threads executor.",
                    Map.of()));
        }
        Integer fixed = facts.settings().fixedSlotLimit();
        int serving = threads.serving(servlets);
        int leftByWaiters = serving - serving / 2;
        if (requireNonNullElse(fixed, LEAST_ADAPTIVE_LIMIT) < leftByWaiters) {
            return List.of();
        }
        return List.of(new Advice(
                LIMIT,
                LIMIT + " is " + requireNonNullElse(fixed, "adaptive") + ", and waiters may block " + serving / 2
                        + " of the servlet container's " + serving
                        + " threads. In a flood, requests then wait for a thread whatever their priority.",
                "Set the limit to a number under " + leftByWaiters + ", or give the container more threads.",
                Map.of()));
    }
}
