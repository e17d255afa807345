package io.github.rpcresources.autoconfigure.live;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.advice.Advice;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Overrides properties in the running app, for a time. It is a bean. Not for implementing.
 *
 * <pre>{@code
 * live.override(Map.of("slots.limit", "8"), Duration.ofMinutes(10), "the night job");
 * }</pre>
 */
public interface LiveSettings {
    /** Returns the overrides in force, oldest first. */
    List<SettingOverride> overrides();

    /**
     * Puts these values in force, all of them or none. They expire and end together. An earlier change ends if this one
     * sets all of its keys anew.
     *
     * @param settings values as they would be written in a properties file, by key. The prefix {@code rpc-resources.} may
     *     be left out, and an empty value stands for the key's default
     * @param ttl for how long they apply, at most seven days
     * @param by who is making the change, for the log
     * @return what the settings now ask for in vain, such as a match that fits no method
     * @throws IllegalArgumentException if startup would have refused a key or a value, if a key takes a restart, if
     *     either has over 200 characters, or if over 500 overrides would be in force
     * @throws IllegalStateException if the app makes its own {@code RpcResources}, or is shutting down
     */
    @CanIgnoreReturnValue
    List<Advice> override(Map<String, String> settings, Duration ttl, @Nullable String by);

    /**
     * Ends the override of this key that is in force, those that were made with it, and those that cannot work without them.
     *
     * @param by who is ending it, for the log
     * @return false if the key was not overridden
     */
    @CanIgnoreReturnValue
    boolean end(String key, @Nullable String by);
}
