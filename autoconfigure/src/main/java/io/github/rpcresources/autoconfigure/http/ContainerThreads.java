package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Calls;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executor;
import java.util.function.IntPredicate;
import org.apache.catalina.Container;
import org.apache.catalina.Globals;
import org.apache.catalina.WebResourceRoot;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardThreadExecutor;
import org.apache.tomcat.util.threads.ResizableExecutor;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Finds out how many threads the servlet container has for requests, and how many requests wait for one. */
final class ContainerThreads {
    static final int UNBOUNDED = Integer.MAX_VALUE;

    /** Older versions of Jetty do not have it. */
    static final String JETTY_VIRTUAL_POOL = "org.eclipse.jetty.util.thread.VirtualThreadPool";

    /** Boot's default for Tomcat and Jetty. */
    private static final int USUAL = 200;

    private static final String JETTY_POOL = "org.eclipse.jetty.server.Executor";

    private static final boolean TOMCAT_PRESENT =
            ClassUtils.isPresent("org.apache.catalina.WebResourceRoot", ContainerThreads.class.getClassLoader());

    private static final boolean JETTY_PRESENT = ClassUtils.isPresent(
            "org.eclipse.jetty.util.thread.QueuedThreadPool", ContainerThreads.class.getClassLoader());

    private final boolean virtual;
    private final int jetty;
    private final int undertow;
    private volatile boolean watched;

    ContainerThreads(Environment environment) {
        Binder binder = Binder.get(environment);
        int undertowIo = binder.bind("server.undertow.threads.io", Integer.class)
                .orElse(Math.max(2, Runtime.getRuntime().availableProcessors()));
        this.virtual = Runtime.version().feature() >= 21
                && binder.bind("spring.threads.virtual.enabled", Boolean.class).orElse(false);
        this.jetty = binder.bind("server.jetty.threads.max", Integer.class).orElse(USUAL);
        this.undertow =
                binder.bind("server.undertow.threads.worker", Integer.class).orElse(8 * undertowIo);
    }

    int serving(ServletRequest request) {
        return serving(request.getServletContext(), port -> port == request.getLocalPort());
    }

    /** Returns the threads behind the first of the container's ports, or {@link #UNBOUNDED} if they are virtual. */
    int serving(ServletContext context) {
        return isJetty(context) && virtual ? UNBOUNDED : serving(context, port -> true);
    }

    private int serving(ServletContext context, IntPredicate port) {
        Integer tomcat = TOMCAT_PRESENT ? TomcatExecutor.threadsFor(context, port) : null;
        if (tomcat != null) {
            return tomcat;
        }
        return isJetty(context) ? jetty : isServer(context, "undertow") ? undertow : USUAL;
    }

    /** Returns whether Jetty reads its sockets on virtual threads too. */
    static boolean selectsOnVirtualThreads(ServletContext context) {
        Object pool = context.getAttribute(JETTY_POOL);
        return pool != null && pool.getClass().getName().equals(JETTY_VIRTUAL_POOL);
    }

    private static boolean isJetty(ServletContext context) {
        return isServer(context, "jetty");
    }

    private static boolean isServer(ServletContext context, String name) {
        return context.getServerInfo().toLowerCase(Locale.ROOT).contains(name);
    }

    /** Has the requests that wait for the container's threads counted from now on, where it shows them. */
    void watchQueue(ServletRequest request, Calls calls) {
        if (watched) {
            return;
        }
        watched = true;
        ServletContext context = request.getServletContext();
        Object jettysPool = context.getAttribute(JETTY_POOL);
        if (jettysPool != null && JETTY_PRESENT) {
            calls.watchContainer(() -> JettyPool.waitingIn(jettysPool));
        } else if (TOMCAT_PRESENT) {
            List<Connector> connectors = TomcatExecutor.connectorsOf(context);
            calls.watchContainer(() -> TomcatExecutor.waitingAt(connectors));
        }
    }

    private static final class JettyPool {
        static int waitingIn(Object pool) {
            return pool instanceof QueuedThreadPool queued ? queued.getQueueSize() : 0;
        }
    }

    /** Asks Tomcat itself, since a customizer or an outer server's own files may have set its executor. */
    private static final class TomcatExecutor {
        static List<Connector> connectorsOf(ServletContext context) {
            return context.getAttribute(Globals.RESOURCES_ATTR) instanceof WebResourceRoot root
                    ? List.of(Container.getService(root.getContext()).findConnectors())
                    : List.of();
        }

        static @Nullable Integer threadsFor(ServletContext context, IntPredicate port) {
            for (Connector connector : connectorsOf(context)) {
                if (port.test(connector.getLocalPort())) {
                    return threadsOf(connector.getProtocolHandler().getExecutor());
                }
            }
            return null;
        }

        /** Connectors may share an executor, so the longest queue stands for all. */
        static int waitingAt(List<Connector> connectors) {
            int longest = 0;
            for (Connector connector : connectors) {
                longest = Math.max(
                        longest, waitingIn(connector.getProtocolHandler().getExecutor()));
            }
            return longest;
        }

        private static int waitingIn(@Nullable Executor executor) {
            if (executor instanceof ThreadPoolExecutor pool) {
                return pool.getQueue().size();
            }
            if (executor instanceof java.util.concurrent.ThreadPoolExecutor pool) {
                return pool.getQueue().size();
            }
            return executor instanceof StandardThreadExecutor pool ? pool.getQueueSize() : 0;
        }

        private static @Nullable Integer threadsOf(Executor executor) {
            if (executor instanceof ThreadPoolExecutor pool) {
                return pool.getMaximumPoolSize();
            }
            if (executor instanceof java.util.concurrent.ThreadPoolExecutor pool) {
                return pool.getMaximumPoolSize();
            }
            if (executor instanceof ResizableExecutor pool) {
                return pool.getMaxThreads();
            }
            return executor instanceof VirtualThreadExecutor ? UNBOUNDED : null;
        }
    }
}
