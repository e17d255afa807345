package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.Ordered;

/**
 * Under a limit, has Jetty accept and read connections on platform threads, as Tomcat does. Boot gives it virtual threads for that
 * too, and in a flood those wait for a carrier several times before admission can see how important a request is.
 * The hand-over costs about a seventh of the rate of requests that do nothing, so it is made only under a limit.
 *
 * <p>Requests still run in the pool that Boot made. Jetty's factories moved to another package in Boot 4, so the pool is reached
 * as a bean property.
 */
final class JettySelectors implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
    private static final Log log = LogFactory.getLog(HttpAdmissionAutoConfiguration.class);
    private static final String POOL = "threadPool";

    /** Just after Boot has set its pool, so that one which the app sets stays as it is. */
    private static final int ORDER = 2;

    private final Settings settings;

    JettySelectors(Settings settings) {
        this.settings = settings;
    }

    @Override
    public void customize(WebServerFactory factory) {
        BeanWrapper jetty = PropertyAccessorFactory.forBeanPropertyAccess(factory);
        if (settings.limitsSlots()
                && settings.general().get(StarterKeys.ENFORCE)
                && jetty.isReadableProperty(POOL)
                && jetty.getPropertyValue(POOL) instanceof VirtualThreadPool requests) {
            var selectors = new QueuedThreadPool();
            selectors.setVirtualThreadsExecutor(requests);
            selectors.addBean(requests);
            jetty.setPropertyValue(POOL, selectors);
            log.info("Jetty reads its sockets on platform threads, so that the slot limit sees requests in a flood."
                    + " Requests run on its virtual threads.");
        }
    }

    @Override
    public int getOrder() {
        return ORDER;
    }
}
