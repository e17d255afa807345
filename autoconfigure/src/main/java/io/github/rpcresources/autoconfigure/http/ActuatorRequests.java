package io.github.rpcresources.autoconfigure.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.ExposableWebEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.util.ClassUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Tells Actuator's requests from the app's. A saturated server must still be able to say that it is alive, and why. */
final class ActuatorRequests implements SmartInitializingSingleton {
    private static final String ACTUATOR =
            "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType";

    /** Boot 3 has one package for them, and Boot 4 one in each web stack's module. */
    private static final Pattern HANDLER_CLASS = Pattern.compile("org\\.springframework\\.boot\\.(\\w+\\.)?actuate\\.");

    private final ApplicationContext context;
    private final boolean present;
    private final boolean ownPort;
    private final boolean wanted;
    private volatile List<PathPattern> patterns = List.of();

    /** Finding the paths makes the endpoints' beans, so that is done only if they are {@code wanted}. */
    ActuatorRequests(ApplicationContext context, boolean wanted) {
        this.wanted = wanted;
        this.context = context;
        this.present = ClassUtils.isPresent(ACTUATOR, context.getClassLoader());
        this.ownPort = present && Endpoints.haveOwnPort(context);
    }

    /** Filters are made before the beans that endpoints need. */
    @Override
    public void afterSingletonsInstantiated() {
        if (present && wanted) {
            patterns = Endpoints.patternsOnMainPort(context).stream()
                    .map(PathPatternParser.defaultInstance::parse)
                    .toList();
        }
    }

    /** Returns whether the handler that Spring has chosen for a request is Actuator's, on whatever port and path. */
    static boolean areHandledBy(@Nullable Object handler) {
        return handler instanceof HandlerMethod method
                && HANDLER_CLASS.matcher(method.getBeanType().getName()).lookingAt();
    }

    boolean haveOwnPortIn(@Nullable ApplicationContext serving) {
        return ownPort && !context.equals(serving);
    }

    /** Returns whether Actuator answers a path on the app's own port. Its mappings come before the app's. */
    boolean includes(PathContainer path) {
        for (PathPattern pattern : patterns) {
            if (pattern.matches(path)) {
                return !climbs(path);
            }
        }
        return false;
    }

    /** Some of Spring's path matchers resolve such a path, and it may then lead anywhere. */
    private static boolean climbs(PathContainer path) {
        return path.elements().stream()
                .anyMatch(element -> element instanceof PathContainer.PathSegment segment
                        && segment.valueToMatch().equals(".."));
    }

    /** Loaded only where Actuator is present. */
    private static final class Endpoints {
        private static final String LINKS_PAGE = "management.endpoints.web.discovery.enabled";

        static boolean haveOwnPort(ApplicationContext context) {
            return ManagementPortType.get(context.getEnvironment()) == ManagementPortType.DIFFERENT;
        }

        static List<String> patternsOnMainPort(ApplicationContext context) {
            PathMappedEndpoints endpoints =
                    context.getBeanProvider(PathMappedEndpoints.class).getIfUnique();
            if (endpoints == null) {
                return List.of();
            }
            List<String> patterns = new ArrayList<>();
            if (endpoints.getEndpoint(EndpointId.of("health")) != null) {
                patterns.addAll(HealthGroupPaths.onMainPort(context));
            }
            if (ManagementPortType.get(context.getEnvironment()) == ManagementPortType.SAME) {
                String base = Objects.requireNonNullElse(endpoints.getBasePath(), "");
                if (!base.isEmpty() && context.getEnvironment().getProperty(LINKS_PAGE, Boolean.class, true)) {
                    patterns.add(base);
                }
                endpoints.stream()
                        .flatMap(Endpoints::pathsOf)
                        .forEach(path -> patterns.add(base + (path.startsWith("/") ? "" : "/") + path));
            }
            return patterns;
        }

        /** An endpoint that is written as a controller has no operations to ask. */
        private static Stream<String> pathsOf(PathMappedEndpoint endpoint) {
            return endpoint instanceof ExposableWebEndpoint web
                    ? web.getOperations().stream()
                            .map(operation -> operation.getRequestPredicate().getPath())
                    : Stream.of(endpoint.getRootPath() + "/**");
        }
    }
}
