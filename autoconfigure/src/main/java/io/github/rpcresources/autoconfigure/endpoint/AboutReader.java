package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.autoconfigure.endpoint.About.Level;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Works out the {@link About} of an app. */
final class AboutReader {
    private static final String ACCESS_CLASS = "org.springframework.boot.actuate.endpoint.Access";
    private static final String MAX_PERMITTED = "management.endpoints.access.max-permitted";
    private static final String INCLUDE = "management.endpoints.web.exposure.include";
    private static final String EXCLUDE = "management.endpoints.web.exposure.exclude";

    private final Spi spi;
    private final EndpointPaths paths;
    private final ApplicationContext context;

    AboutReader(Spi spi, EndpointPaths paths, ApplicationContext context) {
        this.spi = spi;
        this.paths = paths;
        this.context = context;
    }

    About read() {
        History history = spi.figures().history();
        Level access = paths.adminAccess();
        return new About(
                history.startedAt(),
                history.now(),
                spi.configuration().settings().general().get(StarterKeys.CPU_ENABLED),
                AutoConfigurationPackages.has(context) ? AutoConfigurationPackages.get(context) : List.of(),
                new About.Admin(
                        access,
                        access == Level.NONE ? null : paths.adminUrl(),
                        stepsTo(Level.READ_ONLY, access),
                        stepsTo(Level.UNRESTRICTED, access)));
    }

    /** Names only the properties that stand in the way. */
    private @Nullable String stepsTo(Level wanted, Level access) {
        if (access.compareTo(wanted) >= 0) {
            return null;
        }
        if (!ClassUtils.isPresent(ACCESS_CLASS, context.getClassLoader())) {
            return "upgrade to Spring Boot 3.4 or later";
        }
        Binder properties = Binder.get(context.getEnvironment());
        String value = JsonTree.plain(wanted).toString();
        List<String> steps = new ArrayList<>();
        if (properties.bind(AdminAccess.KEY, Level.class).orElse(Level.NONE).compareTo(wanted) < 0) {
            steps.add("set " + AdminAccess.KEY + "=" + value);
        }
        if (properties
                        .bind(MAX_PERMITTED, Level.class)
                        .orElse(Level.UNRESTRICTED)
                        .compareTo(wanted)
                < 0) {
            steps.add("set " + MAX_PERMITTED + "=" + value);
        }
        if (!listsAdmin(properties, INCLUDE)) {
            steps.add("add " + AdminEndpoint.ID + " to " + INCLUDE);
        }
        if (listsAdmin(properties, EXCLUDE)) {
            steps.add("take " + AdminEndpoint.ID + " out of " + EXCLUDE);
        }
        return steps.isEmpty()
                ? "have the app's own EndpointAccessResolver or EndpointFilter allow " + AdminEndpoint.ID
                : String.join(", and ", steps);
    }

    private static boolean listsAdmin(Binder properties, String key) {
        return properties.bind(key, Bindable.listOf(String.class)).orElse(List.of()).stream()
                .anyMatch(id -> id.equals("*") || id.replace("-", "").equalsIgnoreCase(AdminEndpoint.ID));
    }
}
