package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.Spi;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.context.ApplicationContext;

/**
 * The resources that the starter's own beans work with. That is the app's {@link RpcResources} bean, unless a test has
 * put a mock in its place: then servers, meters and task groups get real ones of their own.
 */
public final class WiredResources {
    private static final Log log = LogFactory.getLog("io.github.rpcresources.autoconfigure");

    private final RpcResources resources;
    private final boolean owned;

    public WiredResources(RpcResources bean, ApplicationContext context, Supplier<RpcResources> standIn) {
        Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
        if (target instanceof Spi && target instanceof RpcResources built) {
            this.resources = built;
            this.owned = context.getBeanNamesForType(RpcResources.class).length > 0;
        } else {
            log.warn(
                    "The RpcResources bean did not come from RpcResources.builder(), so calls are measured apart from it");
            this.resources = standIn.get();
            this.owned = true;
        }
    }

    public RpcResources get() {
        return resources;
    }

    /** Tells the resources that the app is shutting down, unless they are a parent context's. */
    public void beginShutdown() {
        if (owned) {
            Spi.of(resources).beginShutdown();
        }
    }

    /** Closes the resources, unless they are a parent context's. */
    public void close(Duration grace) {
        if (owned) {
            resources.close(grace);
        }
    }
}
