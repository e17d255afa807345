package io.github.rpcresources.spi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Series.Total;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * The rules of advice, and the totals that they read. A rule is a function of the {@link Facts}. It runs on the thread
 * of whoever reads the advice, and keeps nothing from one run to the next.
 */
public interface Advisor {
    /** Finds what an operator should know. A healthy app gets an empty list. */
    @FunctionalInterface
    interface Rule {
        List<Advice> advise(Facts facts);
    }

    /** What a rule is about. */
    enum Topic {
        /** How the app is faring. The findings are only shown. */
        RUNNING,

        /** Settings or wiring that do not do what was meant. The findings are also logged, by {@link #checkSetup}. */
        SETUP
    }

    /** Adds a rule. Its findings are shown after those of earlier rules that have the same level. */
    void add(Topic topic, Rule rule);

    /**
     * Adds totals to the {@link Series}, from now on.
     *
     * @param subjects gives what there are totals of, by name. It is asked once each time that any of them is read, and
     *     its names must be bounded
     * @param totals reads each total of one subject. A negative value means that the subject has none
     */
    <T> void track(Supplier<Map<String, T>> subjects, Map<Total, ToLongFunction<T>> totals);

    /**
     * Returns the findings about the setup, and logs a warning for each that the check before did not find. Call it once
     * a stage of startup is complete, and after a change.
     */
    @CanIgnoreReturnValue
    List<Advice> checkSetup();
}
