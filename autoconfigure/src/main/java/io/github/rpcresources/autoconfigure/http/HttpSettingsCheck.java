package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.env.Environment;

/** Names the HTTP settings that have no effect, in the log at startup and under advice. */
final class HttpSettingsCheck implements SmartInitializingSingleton {
    private static final String MEASURING = "rpc-resources.http.enabled";
    private static final String ADMISSION = "rpc-resources.http.admission";
    private static final String PRIORITY_HEADER = "rpc-resources.http.priority-header";
    private static final List<String> PATH_PREFIXES =
            List.of("server.servlet.context-path", "spring.mvc.servlet.path", "spring.webflux.base-path");

    private final Advisor advisor;
    private final Supplier<Settings> properties;

    /** Each prefix, as in {@code /api}, by the property that sets it. */
    private final Map<String, String> prefixes = new LinkedHashMap<>();

    private final boolean hasFilter;
    private final boolean hasPriorityResolver;
    private final boolean hasCallerResolver;

    HttpSettingsCheck(
            Advisor advisor,
            Supplier<Settings> properties,
            Environment environment,
            boolean hasFilter,
            boolean hasPriorityResolver,
            boolean hasCallerResolver) {
        this.hasCallerResolver = hasCallerResolver;
        this.hasPriorityResolver = hasPriorityResolver;
        this.advisor = advisor;
        this.properties = properties;
        for (String property : PATH_PREFIXES) {
            prefixes.put(
                    property,
                    "/" + environment.getProperty(property, "").strip().replaceAll("^/+|/+$", ""));
        }
        this.hasFilter = hasFilter;
    }

    @Override
    public void afterSingletonsInstantiated() {
        advisor.add(Topic.SETUP, facts -> findings(facts, properties.get()));
    }

    /** Routes and headers follow the properties, even if the other settings come from the app's own bean. */
    private List<Advice> findings(Facts facts, Settings written) {
        if (!hasFilter) {
            return Stream.concat(whyNothingIsAdmitted(written).stream(), whyNothingIsCapped(written).stream())
                    .toList();
        }
        List<Advice> findings = new ArrayList<>();
        if (!facts.settings().limitsSlots()
                && written.general().given(StarterKeys.PROPAGATE_PRIORITY) == null
                && !written.routes().hasLimit()) {
            findings.add(new Advice(
                    ADMISSION,
                    ADMISSION + " is on, but neither the pool nor any route has a limit, so requests are only counted.",
                    "Set rpc-resources.slots.limit to adaptive or a number.",
                    Map.of("slots.limit", "adaptive")));
        }
        String rpcHeader = written.general().given(StarterKeys.PRIORITY_HEADER);
        if (rpcHeader != null && written.general().given(StarterKeys.HTTP_PRIORITY_HEADER) == null) {
            findings.add(new Advice(
                    PRIORITY_HEADER,
                    "rpc-resources.slots.priority-header applies to RPCs only, so HTTP requests cannot choose their"
                            + " priority with " + rpcHeader + ".",
                    "If they should, set " + PRIORITY_HEADER + ". Any browser can then claim any priority, unless"
                            + " your proxy removes the header.",
                    Map.of()));
        }
        written.routes()
                .labels()
                .forEach((match, label) -> repeatedPrefix(label, match).ifPresent(findings::add));
        return findings;
    }

    private Optional<Advice> whyNothingIsAdmitted(Settings written) {
        if (written.general().get(StarterKeys.HTTP_ADMISSION)) {
            return Optional.of(new Advice(
                    ADMISSION,
                    ADMISSION + " is on, but has no effect: this is neither a Spring MVC nor a WebFlux application, or"
                            + " it was built ahead of time with admission off.",
                    "Add a web starter, build with admission on, or remove the setting.",
                    Map.of()));
        }
        if (written.routes().all().isEmpty()) {
            return !hasPriorityResolver
                    ? Optional.empty()
                    : Optional.of(new Advice(
                            ADMISSION,
                            "HTTP requests take no slots, so nothing asks the app's HttpPriorityResolver.",
                            "Set " + ADMISSION + "=true.",
                            Map.of()));
        }
        return Optional.of(new Advice(
                "rpc-resources.routes",
                "rpc-resources.routes has no effect, since HTTP requests take no slots. Its entries are: "
                        + String.join(", ", written.routes().labels().values()) + ".",
                "Set " + ADMISSION + "=true.",
                Map.of()));
    }

    /** Only the resolver shows that the caps are meant for HTTP too. */
    private Optional<Advice> whyNothingIsCapped(Settings written) {
        return hasCallerResolver && written.capsCallers() && !written.general().get(StarterKeys.HTTP_ENABLED)
                ? Optional.of(new Advice(
                        MEASURING,
                        MEASURING
                                + " is off, so nothing asks the app's HttpCallerResolver, and callers' caps do not hold for HTTP requests.",
                        "Set " + MEASURING + "=true.",
                        Map.of()))
                : Optional.empty();
    }

    /** It is natural to copy a path from a URL, but mappings and routes do not see all of that. */
    private Optional<Advice> repeatedPrefix(String label, String match) {
        String path = RouteMatch.parse(match).path().getPatternString();
        for (Map.Entry<String, String> set : prefixes.entrySet()) {
            String property = set.getKey();
            String prefix = set.getValue();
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
