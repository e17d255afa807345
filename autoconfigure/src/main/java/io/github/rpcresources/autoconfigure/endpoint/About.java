package io.github.rpcresources.autoconfigure.endpoint;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the page needs to know of the server besides its figures.
 *
 * @param now by the clock that the history's points have
 * @param appPackages the packages that hold the app's own code, with those below them
 */
public record About(Instant startedAt, Instant now, boolean cpuEnabled, List<String> appPackages, Admin admin) {
    /**
     * What the admin endpoint allows over HTTP, to a user whom the app's security lets through.
     *
     * @param url relative to the page; null if it is shut
     * @param toRead what would open it for profiles, as the end of a sentence; null if it is open
     * @param toWrite the same for changes
     */
    public record Admin(
            Level access,
            @Nullable String url,
            @Nullable String toRead,
            @Nullable String toWrite) {}

    /** Boot's own {@code Access} is missing before 3.4. */
    public enum Level {
        NONE,
        READ_ONLY,
        UNRESTRICTED
    }
}
