package io.github.rpcresources.autoconfigure.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.autoconfigure.internal.AppliedSettings;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.Spi;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.lang.Nullable;
import org.springframework.util.MimeType;
import org.springframework.web.util.HtmlUtils;

/**
 * Gives browsers a live page at the endpoint's own URL, and what that page needs besides the figures. Every URL in it is
 * relative, so it works under any base path, port or proxy prefix. Boot 3.5 knows an optional parameter only by Spring's
 * own {@code Nullable}.
 */
@EndpointWebExtension(endpoint = RpcResourcesEndpoint.class)
final class RpcResourcesPage {
    private static final Pattern ASSET = Pattern.compile("[\\w-]+(?:\\.\\w+)*\\.(js|css|svg)");
    private static final Map<String, MimeType> TYPES = Map.of(
            "js", MimeType.valueOf("text/javascript;charset=UTF-8"),
            "css", MimeType.valueOf("text/css;charset=UTF-8"),
            "svg", MimeType.valueOf("image/svg+xml"));

    private final RpcResourcesEndpoint endpoint;
    private final History history;
    private final AboutReader about;
    private final AppliedSettings settings;
    private final EndpointPaths paths;

    RpcResourcesPage(
            RpcResourcesEndpoint endpoint,
            Spi spi,
            AppliedSettings settings,
            EndpointPaths paths,
            ApplicationContext context) {
        this.endpoint = endpoint;
        this.history = spi.figures().history();
        this.about = new AboutReader(spi, paths, context);
        this.settings = settings;
        this.paths = paths;
    }

    @ReadOperation(produces = "text/html")
    public String page() throws IOException {
        return file("page.html")
                .getContentAsString(UTF_8)
                .replace("{endpoint}", HtmlUtils.htmlEscape(paths.ownLastSegment()));
    }

    @ReadOperation(produces = {"text/javascript", "text/css", "image/svg+xml"})
    public WebEndpointResponse<byte[]> asset(@Selector String section, @Selector String name) throws IOException {
        Matcher asset = ASSET.matcher(name);
        if (!section.equals("assets") || !asset.matches() || !file(name).exists()) {
            return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
        }
        return new WebEndpointResponse<>(file(name).getContentAsByteArray(), requireNonNull(TYPES.get(asset.group(1))));
    }

    private static Resource file(String name) {
        return new ClassPathResource("page/" + name, RpcResourcesPage.class);
    }

    /** Stands in for the endpoint's own operation, to add the sections that take parameters or concern only HTTP. */
    @ReadOperation
    public WebEndpointResponse<Object> section(
            @Selector String section, @Nullable String since, @Nullable String method, @Nullable String route) {
        return switch (section) {
            case "history" -> history(since);
            case "settings" -> settings(method, route);
            case "about" -> json(JsonTree.of(about.read()), WebEndpointResponse.STATUS_OK);
            default -> {
                Map<String, Object> found = endpoint.section(section);
                yield new WebEndpointResponse<>(
                        found, found == null ? WebEndpointResponse.STATUS_NOT_FOUND : WebEndpointResponse.STATUS_OK);
            }
        };
    }

    private WebEndpointResponse<Object> history(@Nullable String since) {
        try {
            Instant after = since == null || since.isBlank() ? Instant.MIN : Instant.parse(since.strip());
            return json(Map.of("history", history.since(after)), WebEndpointResponse.STATUS_OK);
        } catch (DateTimeParseException e) {
            return badRequest("since must be a time such as 2030-01-31T12:00:00Z, but was '"
                    + Names.clean(e.getParsedString()) + "'");
        }
    }

    private WebEndpointResponse<Object> settings(@Nullable String method, @Nullable String route) {
        if (method != null && route == null) {
            return json(Map.of("settings", settings.ofMethod(method.strip())), WebEndpointResponse.STATUS_OK);
        }
        if (route != null && method == null) {
            return json(Map.of("settings", settings.ofRoute(route.strip())), WebEndpointResponse.STATUS_OK);
        }
        return badRequest("Give either a method or a route, as in settings?method=shop.v1.Cart/Checkout");
    }

    private static WebEndpointResponse<Object> badRequest(String cause) {
        return json(Map.of("error", cause), WebEndpointResponse.STATUS_BAD_REQUEST);
    }

    private static WebEndpointResponse<Object> json(Map<String, ?> fields, int status) {
        return new WebEndpointResponse<>(OperationResponseBody.of(JsonTree.of(fields)), status);
    }
}
