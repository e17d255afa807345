package io.github.rpcresources.policy.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.CallerOptions;
import io.github.rpcresources.spi.Names;

/** The settings of the caller of one name. */
public record CallerRule(String name, double weight) {
    public static final double DEFAULT_WEIGHT = 1;

    /** Returns the name that a match stands for, or throws if no caller can have it. */
    public static String nameIn(String match) {
        String name = match.strip();
        if (name.isEmpty() || !Names.clean(name).equals(name)) {
            throw new IllegalArgumentException("A caller's match must be its name, of 1 to " + Names.MAX_LENGTH
                    + " printable characters, such as acme, but was '" + Names.clean(name) + "'");
        }
        if (name.contains("*")) {
            throw new IllegalArgumentException("A caller's match is one whole name, such as acme, but was '" + name
                    + "'. For several callers to have one share, give them one name in a CallerResolver");
        }
        return name;
    }

    public static Builder builder(String match) {
        return new Builder(nameIn(match));
    }

    /** Checks each value as it is set. */
    public static final class Builder implements CallerOptions {
        private final String name;
        private double weight = DEFAULT_WEIGHT;

        private Builder(String name) {
            this.name = name;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder weight(double weight) {
            if (!(weight >= 0.01 && weight <= 1000)) {
                throw new IllegalArgumentException("weight must be from 0.01 to 1000, such as 4, but was " + weight);
            }
            this.weight = weight;
            return this;
        }

        public CallerRule build() {
            return new CallerRule(name, weight);
        }
    }
}
