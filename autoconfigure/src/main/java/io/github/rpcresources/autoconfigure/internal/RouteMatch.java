package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.spi.settings.Settings;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Selects HTTP requests as a request mapping does.
 *
 * @param method null for every method
 */
public record RouteMatch(@Nullable String method, PathPattern path) {
    private static final String RIGHT_FORM =
            "Write a path pattern with one HTTP method before it or none, such as GET /reports/** or /orders/{id}";

    /** The path counts first, as in Spring's own choice of a handler. The text only makes the order repeatable. */
    public static final Comparator<RouteMatch> MOST_SPECIFIC_FIRST = Comparator.comparing(
                    RouteMatch::path, PathPattern.SPECIFICITY_COMPARATOR)
            .thenComparing(match -> match.method == null)
            .thenComparing(match -> "GET".equals(match.method))
            .thenComparing(RouteMatch::toString);

    private static final List<String> METHODS =
            Stream.of(HttpMethod.values()).map(HttpMethod::name).toList();
    private static final Pattern SPACES = Pattern.compile("(?U)\\s+");
    private static final Pattern VARIABLE = Pattern.compile("\\{(?:[^{}]|\\{[^{}]*})*}");
    private static final Pattern VARIABLE_NAME = Pattern.compile("(\\{\\*?)[A-Za-z_][\\w-]*");

    /** What Spring would take for a pattern, but which matches no request, or not those that were meant. */
    private static final List<Mistake> MISTAKES = List.of(
            new Mistake(" ", "it has more words than one method and one path"),
            new Mistake("://", "it is a URL, and only the path is matched"),
            new Mistake("\\?.*=|#", "only the path is matched, with no query or fragment"),
            new Mistake("[,|]", "it is a list, and each method or path needs an entry of its own"),
            new Mistake("[\"']$", "it has quotation marks in it"),
            new Mistake("//", "it has two slashes in a row"),
            new Mistake("/:", "a variable is written as {name}, not :name"),
            new Mistake("/\\.\\*|^\\^|\\$$", "it is a regular expression"),
            new Mistake("[^/]\\*\\*|\\*\\*.", "** must be the whole of the last segment"),
            new Mistake(
                    "(?i)^(" + String.join("|", METHODS) + ")(:?/|$)", "its method needs a space and a path after it"));

    private record Mistake(Pattern sign, String cause) {
        Mistake(String regex, String cause) {
            this(Pattern.compile(regex), cause);
        }
    }

    /** Returns the routes of these settings with the most specific first, or throws for a malformed or repeated match. */
    public static OperationRules<RouteMatch> rulesOf(Settings settings) {
        return OperationRules.of(
                settings, OperationRule.ROUTES, RouteMatch::parse, RouteMatch::shape, MOST_SPECIFIC_FIRST);
    }

    /**
     * Reads {@code GET /reports/**}. The method may be left out, or be in any case, and the leading slash is optional.
     *
     * @throws IllegalArgumentException for any other form, naming the cause and a right one
     */
    public static RouteMatch parse(String text) {
        String words = SPACES.matcher(text).replaceAll(" ").strip();
        if (words.isEmpty()) {
            throw new IllegalArgumentException("Each entry needs a match. " + RIGHT_FORM);
        }
        int space = words.indexOf(' ');
        boolean hasMethod = space > 0 && words.lastIndexOf('/', space) < 0;
        String method = hasMethod ? words.substring(0, space).toUpperCase(Locale.ROOT) : "*";
        if (!method.equals("*") && !isMethod(method)) {
            throw invalid(text, "'" + words.substring(0, space) + "' is not one of " + String.join(", ", METHODS));
        }
        String path = hasMethod ? words.substring(space + 1) : words;
        String withoutVariables = VARIABLE.matcher(path).replaceAll("{}");
        for (Mistake mistake : MISTAKES) {
            if (mistake.sign.matcher(withoutVariables).find()) {
                throw invalid(text, mistake.cause);
            }
        }
        try {
            return new RouteMatch(
                    method.equals("*") ? null : method,
                    PathPatternParser.defaultInstance.parse(path.startsWith("/") ? path : "/" + path));
        } catch (PatternParseException e) {
            throw invalid(text, e.getMessage());
        }
    }

    private static IllegalArgumentException invalid(String text, @Nullable String cause) {
        return new IllegalArgumentException("'" + text + "' is not a route match: " + cause + ". " + RIGHT_FORM);
    }

    public static boolean isMethod(String name) {
        return METHODS.contains(name);
    }

    /** A HEAD request runs the handler for GET, so it counts as one. */
    public boolean matches(String requestMethod, PathContainer requestPath) {
        return (method == null
                        || method.equals(requestMethod)
                        || (method.equals("GET") && requestMethod.equals("HEAD")))
                && path.matches(requestPath);
    }

    /** Returns whether this selects the requests of a handler's mapping, whatever their variables are. */
    boolean covers(String requestMethod, String pattern) {
        return matches(
                requestMethod, PathContainer.parsePath(VARIABLE.matcher(pattern).replaceAll("~")));
    }

    /** Returns text that is equal for matches that differ only in the names of their variables. */
    public String shape() {
        return VARIABLE_NAME.matcher(toString()).replaceAll("$1");
    }

    @Override
    public String toString() {
        return method == null ? path.getPatternString() : method + " " + path.getPatternString();
    }
}
