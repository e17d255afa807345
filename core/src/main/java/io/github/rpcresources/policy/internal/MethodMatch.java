package io.github.rpcresources.policy.internal;

import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.spi.settings.Settings;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Selects one RPC method, or every method of a service.
 *
 * @param method a method's bare name, or {@code *}
 */
public record MethodMatch(String service, String method) {
    private static final Comparator<MethodMatch> EXACT_FIRST = Comparator.comparing(match -> !match.isExact());

    private static final String ANY = "*";
    private static final String NAME = "[\\w-]+";
    private static final Pattern FORM = Pattern.compile("/?(" + NAME + "(?:\\." + NAME + ")*)/(" + NAME + "|\\*)");
    private static final Pattern DOTTED =
            Pattern.compile("/?(" + NAME + "(?:\\." + NAME + ")*)\\.(" + NAME + "|\\*)/?");

    /** Returns the methods' entries with the exact matches first, or throws for a missing or repeated match. */
    public static OperationRules<MethodMatch> rulesOf(Settings settings) {
        return OperationRules.of(
                settings, OperationRule.METHODS, MethodMatch::parse, MethodMatch::toString, EXACT_FIRST);
    }

    /**
     * Reads {@code shop.v1.Cart/Get} or {@code shop.v1.Cart/*}. Outer spaces and a leading slash are allowed.
     *
     * @throws IllegalArgumentException for any other form, naming a right one
     */
    public static MethodMatch parse(String text) {
        String trimmed = text.strip();
        Matcher form = FORM.matcher(trimmed);
        if (form.matches()) {
            return new MethodMatch(form.group(1), form.group(2));
        }
        throw new IllegalArgumentException("'" + text + "' is not a method match. Write " + rightForms(trimmed));
    }

    private static String rightForms(String text) {
        Matcher dotted = DOTTED.matcher(text);
        if (!dotted.matches()) {
            return "package.Service/Method for one method, or package.Service/* for all of a service";
        }
        String head = dotted.group(1);
        String last = dotted.group(2);
        return last.equals(ANY)
                ? head + "/* for all of a service"
                : head + "/" + last + " for one method, or " + head + "." + last + "/* for all of a service";
    }

    /** Returns whether this names one method. */
    public boolean isExact() {
        return !method.equals(ANY);
    }

    /** Returns whether this selects the method with the given full name. */
    public boolean matches(String fullMethodName) {
        return isExact() ? fullMethodName.equals(toString()) : fullMethodName.startsWith(service + "/");
    }

    @Override
    public String toString() {
        return service + "/" + method;
    }
}
