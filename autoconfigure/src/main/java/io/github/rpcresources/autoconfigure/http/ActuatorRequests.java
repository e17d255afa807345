package io.github.rpcresources.autoconfigure.http;

import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.util.ClassUtils;

/** Tells Actuator's requests from the app's. A saturated server must still be able to say that it is alive, and why. */
final class ActuatorRequests implements SmartInitializingSingleton {
    private static final String ACTUATOR =
            "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType";

    private final ApplicationContext context;
    private final boolean present;
    private final boolean ownPort;
    private volatile List<String> roots = List.of();

    ActuatorRequests(ApplicationContext context) {
        this.context = context;
        this.present = ClassUtils.isPresent(ACTUATOR, context.getClassLoader());
        this.ownPort = present && Endpoints.haveOwnPort(context);
    }

    /** Filters are made before the beans that endpoints need. */
    @Override
    public void afterSingletonsInstantiated() {
        if (present) {
            roots = Endpoints.rootsOnMainPort(context);
        }
    }

    boolean haveOwnPort() {
        return ownPort;
    }

    /** Returns whether a path on the app's own port is Actuator's. */
    boolean includes(PathContainer path) {
        String text = path.value();
        for (String root : roots) {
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
            List<String> roots = new ArrayList<>();
            if (endpoints.getEndpoint(EndpointId.of("health")) != null) {
                roots.addAll(HealthGroupPaths.onMainPort(context));
            }
            if (ManagementPortType.get(context.getEnvironment()) == ManagementPortType.SAME) {
                String base = endpoints.getBasePath();
                roots.addAll(base == null || base.isEmpty() ? endpoints.getAllPaths() : List.of(base));
            }
            return List.copyOf(roots);
        }
    }
}
