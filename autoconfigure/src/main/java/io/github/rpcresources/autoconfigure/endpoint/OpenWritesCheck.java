package io.github.rpcresources.autoconfigure.endpoint;

import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Warns at startup if anyone who can reach a port may change the server. */
final class OpenWritesCheck implements SmartInitializingSingleton {
    private static final Log log = LogFactory.getLog(AdminEndpointAutoConfiguration.class);
    private static final List<String> SECURITY_CHAINS = List.of(
            "org.springframework.security.web.SecurityFilterChain",
            "org.springframework.security.web.server.SecurityWebFilterChain");

    private final AdminAccess access;
    private final ApplicationContext context;

    OpenWritesCheck(AdminAccess access, ApplicationContext context) {
        this.access = access;
        this.context = context;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!access.allowsWrites()) {
            return;
        }
        if (hasBean(AdminWebExtension.class) && !hasSpringSecurity()) {
            warn("HTTP", "Require a sign-in for it with Spring Security");
        }
        if (hasBean(AdminJmxExtension.class)
                && "false".equalsIgnoreCase(System.getProperty("com.sun.management.jmxremote.authenticate"))) {
            warn("JMX", "Set com.sun.management.jmxremote.authenticate=true");
        }
    }

    private boolean hasSpringSecurity() {
        ClassLoader loader = context.getClassLoader();
        return SECURITY_CHAINS.stream()
                .anyMatch(name ->
                        ClassUtils.isPresent(name, loader) && hasBean(ClassUtils.resolveClassName(name, loader)));
    }

    private boolean hasBean(Class<?> type) {
        return context.getBeanNamesForType(type, true, false).length > 0;
    }

    private static void warn(String protocol, String cure) {
        log.warn("The " + AdminEndpoint.ID + " endpoint takes writes over " + protocol
                + " with no authentication, so whoever can reach it may change limits and cancel calls. " + cure
                + ", or set " + AdminAccess.KEY + "=read-only");
    }
}
