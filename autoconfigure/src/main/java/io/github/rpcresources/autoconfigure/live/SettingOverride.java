package io.github.rpcresources.autoconfigure.live;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A value that stands in for a configured one.
 *
 * @param key the property's name, less {@code rpc-resources.}
 * @param configured the value that comes back, or null if the property is then unset
 * @param by who made the change, if that is known
 */
public record SettingOverride(
        String key,
        String value,
        @Nullable String configured,
        Instant expiresAt,
        @Nullable String by) {}
