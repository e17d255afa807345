package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.spi.Operation;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Tells a request's route before Spring does, so that the pool does not take a slow handler for a congested one.
 *
 * <p>A request asks for its slot before Spring has chosen its handler. So each request tells, afterwards, which pattern
 * Spring chose, and later ones are matched against those. Patterns are the app's and not the callers', and there is a
 * cap besides. Requests that fit none share one route. Looking up takes no lock.
 */
final class KnownRoutes {
    static final int MAX_MAPPINGS = 1000;

    private record Mapping(String method, String pattern) {}

    private record Wildcard(RouteMatch match, Operation route) {}

    private final BiFunction<String, String, Operation> routes;
    private final Operation other;
    private final Map<Mapping, Operation> known = new ConcurrentHashMap<>();

    /** The known mappings that fit more than one path, most specific first. Replaced under the lock. */
    private volatile List<Wildcard> wildcards = List.of();

    KnownRoutes(BiFunction<String, String, Operation> routes, Operation other) {
        this.routes = routes;
        this.other = other;
    }

    Operation find(String method, PathContainer path) {
        Operation exact = known.get(new Mapping(method, path.value()));
        if (exact != null) {
            return exact;
        }
        for (Wildcard wildcard : wildcards) {
            if (wildcard.match.matches(method, path)) {
                return wildcard.route;
            }
        }
        return other;
    }

    /** Notes the pattern of the handler that Spring chose for a request. */
    void learn(String method, String pattern) {
        var mapping = new Mapping(method, pattern);
        if (!known.containsKey(mapping) && known.size() < MAX_MAPPINGS && RouteMatch.isMethod(method)) {
            add(mapping);
        }
    }

    private synchronized void add(Mapping mapping) {
        Operation route = routes.apply(mapping.method, mapping.pattern);
        if (known.putIfAbsent(mapping, route) != null) {
            return;
        }
        PathPattern pattern;
        try {
            pattern = PathPatternParser.defaultInstance.parse(mapping.pattern);
        } catch (PatternParseException antStyleOnly) {
            return;
        }
        if (pattern.hasPatternSyntax()) {
            var added = new Wildcard(new RouteMatch(mapping.method, pattern), route);
            wildcards = Stream.concat(wildcards.stream(), Stream.of(added))
                    .sorted(Comparator.comparing(Wildcard::match, RouteMatch.MOST_SPECIFIC_FIRST))
                    .toList();
        }
    }
}
