package io.github.rpcresources.autoconfigure.http;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Facts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Names the HTTP settings that have no effect, in the log at startup and under advice. */
final class HttpSettingsCheck implements SmartInitializingSingleton {
    private static final String ADMISSION = "rpc-resources.http.admission";
    private static final String PRIORITY_HEADER = "rpc-resources.http.priority-header";
    private static final List<String> PATH_PREFIXES =
            List.of("server.servlet.context-path", "spring.mvc.servlet.path", "spring.webflux.base-path");

    private final Advisor advisor;
    private final Supplier<RpcResourcesProperties> properties;
    private final Environment environment;
    private final boolean hasFilter;
    private final List<String> resolvers;

    /** {@code resolvers} names the kinds of HTTP resolver that the app has a bean of. */
    HttpSettingsCheck(
            Advisor advisor,
            Supplier<RpcResourcesProperties> properties,
            Environment environment,
            boolean hasFilter,
            List<String> resolvers) {
        this.resolvers = resolvers;

        this.advisor = advisor;
        this.properties = properties;
        this.environment = environment;
        this.hasFilter = hasFilter;
        if (hasFilter) {
            advisor.wiring().noteRouteLimits(() -> properties.get().hasRouteLimit());
        }
    }

    @Override
    public void afterSingletonsInstantiated() {
        advisor.add(Topic.SETUP, this::findings);
    }

    private List<Advice> findings(Facts facts) {
        if (!hasFilter) {
            return whyNothingIsAdmitted().stream().toList();
        }
        List<Advice> findings = new ArrayList<>();
        if (!facts.settings().slots().limited()
                && !StringUtils.hasLength(properties.get().slots().propagatePriority())
                && !properties.get().hasRouteLimit()) {
            findings.add(new Advice(
                    ADMISSION,
                    ADMISSION + " is on, but neither the pool nor any route has a limit, so requests are only counted.",
                    "Set rpc-resources.slots.limit to adaptive or a number.",
                    Map.of("slots.limit", "adaptive")));
        }
        String rpcHeader = properties.get().slots().priorityHeader();
        if (StringUtils.hasLength(rpcHeader)
                && !StringUtils.hasLength(properties.get().http().priorityHeader())) {
            findings.add(new Advice(
                    PRIORITY_HEADER,
                    "rpc-resources.slots.priority-header applies to RPCs only, so HTTP requests cannot choose their"
                            + " priority with " + rpcHeader + ".",
                    "If they should, set " + PRIORITY_HEADER + ". Any browser can then claim any priority, unless"
                            + " your proxy removes the header.",
                    Map.of()));
        }
        properties
                .get()
                .routes()
                .forEach((label, route) -> repeatedPrefix(label, route).ifPresent(findings::add));
        return findings;
    }

    private Optional<Advice> whyNothingIsAdmitted() {
        if (properties.get().http().admission()) {
            return Optional.of(new Advice(
                    ADMISSION,
                    ADMISSION + " is on, but has no effect: this is neither a Spring MVC nor a WebFlux application, or"
                            + " it was built ahead of time with admission off.",
                    "Add a web starter, build with admission on, or remove the setting.",
                    Map.of()));
        }
        if (properties.get().routes().isEmpty()) {
            return resolvers.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Advice(
                            ADMISSION,
                            "HTTP requests take no slots, so nothing asks the app's " + String.join(" or ", resolvers)
                                    + ".",
                            "Set " + ADMISSION + "=true.",
                            Map.of()));
        }
        return Optional.of(new Advice(
                "rpc-resources.routes",
                "rpc-resources.routes has no effect, since HTTP requests take no slots. Its entries are: "
                        + String.join(", ", properties.get().routes().keySet()) + ".",
                "Set " + ADMISSION + "=true.",
                Map.of()));
    }

    /** It is natural to copy a path from a URL, but mappings and routes do not see all of that. */
    private Optional<Advice> repeatedPrefix(String label, RpcResourcesProperties.Route route) {
        String path = RouteMatch.parse(requireNonNull(route.match())).path().getPatternString();
        for (String property : PATH_PREFIXES) {
            String prefix = "/" + environment.getProperty(property, "").strip().replaceAll("^/+|/+$", "");
            if (prefix.length() > 1 && path.startsWith(prefix + "/")) {
                String key = "rpc-resources.routes." + label + ".match";
                return Optional.of(new Advice(
                        key,
                        key + " begins with " + prefix + ", but routes are matched against what follows " + property
                                + ".",
                        "Write its path as " + path.substring(prefix.length()) + ", unless your mappings begin with "
                                + prefix + " too.",
                        Map.of()));
            }
        }
        return Optional.empty();
    }
}
