package io.github.rpcresources.autoconfigure.http;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Tells Actuator's requests from the app's. A saturated server must still be able to say that it is alive, and why. */
final class ActuatorRequests {
    private static final String ACTUATOR =
            "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType";

    private final boolean ownPort;

    /** Found at the first request, since filters are made before the beans that endpoints need. */
    private final Supplier<List<String>> roots;

    ActuatorRequests(ApplicationContext context) {
        boolean present = ClassUtils.isPresent(ACTUATOR, context.getClassLoader());
        this.ownPort = present && Endpoints.haveOwnPort(context);
        this.roots = present ? SingletonSupplier.of(() -> Endpoints.rootsOnMainPort(context)) : List::of;
    }

    boolean haveOwnPort() {
        return ownPort;
    }

    /** Returns whether a path on the app's own port is Actuator's. */
    boolean includes(PathContainer path) {
        String text = path.value();
        for (String root : roots.get()) {
            if (text.startsWith(root) && (text.length() == root.length() || text.charAt(root.length()) == '/')) {
                return true;
            }
        }
        return false;
    }

    /** Loaded only where Actuator is present. */
    private static final class Endpoints {
        static boolean haveOwnPort(ApplicationContext context) {
            return ManagementPortType.get(context.getEnvironment()) == ManagementPortType.DIFFERENT;
        }

        static List<String> rootsOnMainPort(ApplicationContext context) {
            PathMappedEndpoints endpoints =
                    context.getBeanProvider(PathMappedEndpoints.class).getIfUnique();
            if (endpoints == null) {
                return List.of();
            }
            // Health groups may be served at paths of their own, such as /livez.
            List<String> roots =
                    new ArrayList<>(endpoints.getAdditionalPaths(WebServerNamespace.SERVER, EndpointId.of("health")));
            if (ManagementPortType.get(context.getEnvironment()) == ManagementPortType.SAME) {
                String base = endpoints.getBasePath();
                roots.addAll(base == null || base.isEmpty() ? endpoints.getAllPaths() : List.of(base));
            }
            return List.copyOf(roots);
        }
    }
}
