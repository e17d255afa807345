package io.github.rpcresources.autoconfigure.endpoint;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.spi.Control;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.Profile;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.util.StringUtils;

/**
 * Takes profiles, given a request's parameters as they were typed. A web server's graceful shutdown waits for open requests,
 * so a profile ends before that begins: at the context's close, or where the context is only stopped, in the first phase.
 */
final class ProfileRequests implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {
    private static final Duration DEFAULT_DURATION = Duration.ofSeconds(10);

    private final Control control;
    private final AdminAccess access;
    private final ApplicationContext context;
    private volatile boolean stopped;

    ProfileRequests(Control control, AdminAccess access, ApplicationContext context) {
        this.control = control;
        this.access = access;
        this.context = context;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            stop();
        }
    }

    @Override
    public void start() {
        stopped = false;
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    public boolean isRunning() {
        return !stopped;
    }

    /** {@code owners} are the parameters method, route, job and group. */
    Profile take(@Nullable String mode, @Nullable String seconds, @Nullable String... owners) throws AdminRefusal {
        access.checkRead();
        try {
            return control.profile(modeOf(mode), durationOf(seconds), ownerOf(owners), () -> stopped);
        } catch (ControlException e) {
            throw AdminRefusal.of(e);
        }
    }

    private static Profile.Mode modeOf(@Nullable String mode) throws AdminRefusal {
        return switch (mode == null ? "" : mode.strip().toLowerCase(Locale.ROOT)) {
            case "", "cpu" -> Profile.Mode.CPU;
            case "wall" -> Profile.Mode.WALL;
            default ->
                throw AdminRefusal.badRequest(
                        "mode must be cpu or wall, but was '" + Names.clean(requireNonNull(mode)) + "'");
        };
    }

    private static Duration durationOf(@Nullable String seconds) throws AdminRefusal {
        if (seconds == null || seconds.isBlank()) {
            return DEFAULT_DURATION;
        }
        try {
            return DurationStyle.detectAndParse(seconds.strip(), ChronoUnit.SECONDS);
        } catch (IllegalArgumentException e) {
            throw AdminRefusal.badRequest(
                    "seconds must be a whole number, such as 10, or have a unit, such as 500ms, but was '"
                            + Names.clean(seconds) + "'");
        }
    }

    private static @Nullable String ownerOf(@Nullable String... owners) throws AdminRefusal {
        List<String> given = Stream.of(owners)
                .filter(StringUtils::hasText)
                .map(String::strip)
                .toList();
        if (given.size() > 1) {
            throw AdminRefusal.badRequest("Give only one of method, route, job and group");
        }
        return given.isEmpty() ? null : given.get(0);
    }
}
