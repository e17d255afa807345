package io.github.rpcresources.spi;

import io.github.rpcresources.advice.Advice;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The outcome of one search for another library's private parts: what was found, or what is lost without them. */
public final class Probe<T> implements Advisor.Rule {
    private final @Nullable T found;
    private final @Nullable String failure;
    private final List<Advice> advice;

    private Probe(@Nullable T found, @Nullable String failure, List<Advice> advice) {
        this.found = found;
        this.failure = failure;
        this.advice = advice;
    }

    /**
     * Runs the search, and logs a warning if it throws.
     *
     * @param loss what the user goes without in that case, as a sentence with no full stop
     */
    public static <T> Probe<T> of(String library, String loss, Callable<T> search) {
        try {
            return new Probe<>(search.call(), null, List.of());
        } catch (Exception | LinkageError e) {
            String failure = library + " is missing, or its internals are not as expected: " + e;
            String finding = loss + ": " + failure;
            System.getLogger("io.github.rpcresources").log(Level.WARNING, finding);
            String suggestion = "Use a version of " + library
                    + " that this release of rpc-resources is tested with, or a newer rpc-resources.";
            return new Probe<>(null, failure, List.of(new Advice(library, finding + ".", suggestion, Map.of())));
        }
    }

    /** Returns null if the search failed. */
    public @Nullable T found() {
        return found;
    }

    /** Returns why the search failed, if it did. */
    public @Nullable String failure() {
        return failure;
    }

    /** Gives what the warning said, if there was one. It has been logged, so its topic is {@code RUNNING}. */
    @Override
    public List<Advice> advise(Facts facts) {
        return advice;
    }
}
