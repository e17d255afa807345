package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.ServletRequest;
import java.util.Locale;
import java.util.concurrent.Executor;
import org.apache.catalina.Container;
import org.apache.catalina.Globals;
import org.apache.catalina.WebResourceRoot;
import org.apache.catalina.connector.Connector;
import org.apache.tomcat.util.threads.ResizableExecutor;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Finds out how many threads the servlet container has for requests. */
final class ContainerThreads {
    static final int UNBOUNDED = Integer.MAX_VALUE;

    /** Boot's default for Tomcat and Jetty. */
    private static final int USUAL = 200;

    private static final boolean TOMCAT_PRESENT =
            ClassUtils.isPresent("org.apache.catalina.WebResourceRoot", ContainerThreads.class.getClassLoader());

    private final int jetty;
    private final int undertow;

    ContainerThreads(Environment environment) {
        Binder binder = Binder.get(environment);
        int undertowIo = binder.bind("server.undertow.threads.io", Integer.class)
                .orElse(Math.max(2, Runtime.getRuntime().availableProcessors()));
        this.jetty = binder.bind("server.jetty.threads.max", Integer.class).orElse(USUAL);
        this.undertow =
                binder.bind("server.undertow.threads.worker", Integer.class).orElse(8 * undertowIo);
    }

    int serving(ServletRequest request) {
        Integer tomcat = TOMCAT_PRESENT ? TomcatExecutor.threadsFor(request) : null;
        if (tomcat != null) {
            return tomcat;
        }
        String server = request.getServletContext().getServerInfo().toLowerCase(Locale.ROOT);
        return server.contains("jetty") ? jetty : server.contains("undertow") ? undertow : USUAL;
    }

    /** Asks Tomcat itself, since a customizer or an outer server's own files may have set its executor. */
    private static final class TomcatExecutor {
        static @Nullable Integer threadsFor(ServletRequest request) {
            if (request.getServletContext().getAttribute(Globals.RESOURCES_ATTR) instanceof WebResourceRoot root) {
                for (Connector connector :
                        Container.getService(root.getContext()).findConnectors()) {
                    if (connector.getLocalPort() == request.getLocalPort()) {
                        return threadsOf(connector.getProtocolHandler().getExecutor());
                    }
                }
            }
            return null;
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
