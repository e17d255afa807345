package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.spi.Spi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** The one line that we log at startup: what was wired, and the endpoint's URL or what is missing for it. */
final class StartupLine implements ApplicationListener<ApplicationReadyEvent> {
    private static final Log log = LogFactory.getLog(StartupLineAutoConfiguration.class);
    private static final String ACTUATOR =
            "org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration";
    private static final String ACCESS = "management.endpoint.rpcresources.access";

    private final ApplicationContext context;
    private final Environment environment;
    private final Spi spi;

    StartupLine(ApplicationContext context, Spi spi) {
        this.spi = spi;
        this.context = context;
        this.environment = context.getEnvironment();
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        if (event.getApplicationContext().equals(context)) {
            log.info(text());
        }
    }

    String text() {
        return new WiringSummary(spi).text() + " " + whereToLook();
    }

    private String whereToLook() {
        if (!ClassUtils.isPresent(ACTUATOR, context.getClassLoader())) {
            return missing("add spring-boot-starter-actuator");
        }
        if (is("management.server.port", "-1")) {
            return missing("set management.server.port to a port, not -1");
        }
        String port = environment.getProperty("local.management.port", property("local.server.port"));
        if (port.isEmpty() || port.startsWith("-")) {
            return missing(
                    is("spring.main.web-application-type", "none")
                            ? "remove spring.main.web-application-type=none"
                            : "add a web server, such as spring-boot-starter-web");
        }
        String path = ExposedPath.in(context);
        return path == null ? missing(whatHidesIt()) : "For the figures, see " + baseUrl(port) + path;
    }

    private static String missing(String remedy) {
        return "Its endpoint is not on HTTP: " + remedy;
    }

    private String whatHidesIt() {
        if (is("management.endpoints.access.max-permitted", "none")) {
            return "set management.endpoints.access.max-permitted=read-only";
        }
        if (is("management.endpoint.rpcresources.enabled", "false")) {
            return "remove management.endpoint.rpcresources.enabled=false";
        }
        boolean closedByDefault = is("management.endpoints.access.default", "none")
                || is("management.endpoints.enabled-by-default", "false");
        if (is(ACCESS, "none") || (closedByDefault && property(ACCESS).isEmpty())) {
            return "set " + ACCESS + "=read-only";
        }
        boolean excluded = Binder.get(environment)
                .bind("management.endpoints.web.exposure.exclude", Bindable.listOf(String.class))
                .orElse(List.of())
                .stream()
                .anyMatch(id -> id.equals("*") || id.equalsIgnoreCase(RpcResourcesEndpoint.ID));
        return excluded
                ? "take rpcresources out of management.endpoints.web.exposure.exclude"
                : "add rpcresources to management.endpoints.web.exposure.include";
    }

    private String baseUrl(String port) {
        boolean ownPort = !port.equals(property("local.server.port"));
        String server = ownPort ? "management.server" : "server";
        String prefix = ownPort
                ? segment("management.server.base-path")
                : segment("server.servlet.context-path")
                        + segment("spring.mvc.servlet.path")
                        + segment("spring.webflux.base-path");
        boolean tls = usesTls(server).or(() -> usesTls("server")).orElse(false);
        return (tls ? "https://" : "http://") + host(property(server + ".address")) + ":" + port + prefix;
    }

    /** As in Boot, any setting under {@code ssl} switches it on, unless {@code enabled} says otherwise. */
    private Optional<Boolean> usesTls(String server) {
        Map<String, String> ssl = Binder.get(environment)
                .bind(server + ".ssl", Bindable.mapOf(String.class, String.class))
                .orElse(Map.of());
        return ssl.isEmpty() ? Optional.empty() : Optional.of(!is(server + ".ssl.enabled", "false"));
    }

    private static String host(String address) {
        if (address.isEmpty() || address.equals("0.0.0.0") || address.equals("::")) {
            return "localhost";
        }
        return address.contains(":") && !address.startsWith("[") ? "[" + address + "]" : address;
    }

    private String segment(String name) {
        String path = property(name).replaceAll("^/+|/+$", "");
        return path.isEmpty() ? "" : "/" + path;
    }

    private boolean is(String name, String value) {
        return property(name).equalsIgnoreCase(value);
    }

    private String property(String name) {
        return environment.getProperty(name, "").strip();
    }

    /** Loaded only where Actuator is present. */
    private static final class ExposedPath {
        static @Nullable String in(ApplicationContext context) {
            PathMappedEndpoints endpoints =
                    context.getBeanProvider(PathMappedEndpoints.class).getIfUnique();
            return endpoints == null ? null : endpoints.getPath(EndpointId.of(RpcResourcesEndpoint.ID));
        }
    }
}
