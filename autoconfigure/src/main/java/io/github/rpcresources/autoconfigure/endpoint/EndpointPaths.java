package io.github.rpcresources.autoconfigure.endpoint;

import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.web.ExposableWebEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.util.StringUtils;

/** Where the app has mapped our two endpoints. Asked at each request, since the mapping is made from the beans that ask. */
final class EndpointPaths {
    private static final String SECTION = "/{section}";

    /** Cloud Foundry's paths are fixed, whatever the app has mapped. */
    static final List<String> CLOUD_FOUNDRY_ADMIN_PATTERNS =
            patternsUnder("/cloudfoundryapplication/" + AdminEndpoint.ID);

    private static final EndpointId OWN = EndpointId.of(RpcResourcesEndpoint.ID);
    private static final EndpointId ADMIN = EndpointId.of(AdminEndpoint.ID);

    private final ObjectProvider<PathMappedEndpoints> mapped;

    EndpointPaths(ObjectProvider<PathMappedEndpoints> mapped) {
        this.mapped = mapped;
    }

    private Optional<PathMappedEndpoint> find(EndpointId id) {
        return Optional.ofNullable(mapped.getIfUnique()).map(all -> all.getEndpoint(id));
    }

    private List<String> ownSegments() {
        return List.of(StringUtils.tokenizeToStringArray(
                find(OWN).map(PathMappedEndpoint::getRootPath).orElse(RpcResourcesEndpoint.ID), "/"));
    }

    String ownLastSegment() {
        List<String> segments = ownSegments();
        return segments.get(segments.size() - 1);
    }

    /** Returns what the admin endpoint allows over HTTP. */
    About.Level adminAccess() {
        if (!(find(ADMIN).orElse(null) instanceof ExposableWebEndpoint admin)) {
            return About.Level.NONE;
        }
        return admin.getOperations().stream().anyMatch(operation -> operation.getType() == OperationType.WRITE)
                ? About.Level.UNRESTRICTED
                : About.Level.READ_ONLY;
    }

    /** Returns the URL of an admin endpoint that is exposed, relative to the page. */
    String adminUrl() {
        return "./" + "../".repeat(ownSegments().size() - 1)
                + StringUtils.trimLeadingCharacter(find(ADMIN).orElseThrow().getRootPath(), '/');
    }

    /** Returns the patterns of the admin endpoint's operations, or none if it is not exposed. */
    List<String> adminPatterns() {
        PathMappedEndpoints all = mapped.getIfUnique();
        String root = all == null ? null : all.getPath(ADMIN);
        return root == null ? List.of() : patternsUnder(root);
    }

    /** Returns whether a request that was mapped by this pattern is for the admin endpoint. */
    boolean isAdminPattern(String pattern) {
        return pattern.contains(SECTION)
                && (CLOUD_FOUNDRY_ADMIN_PATTERNS.contains(pattern)
                        || adminPatterns().contains(pattern));
    }

    private static List<String> patternsUnder(String root) {
        String section = "/" + String.join("/", StringUtils.tokenizeToStringArray(root + SECTION, "/"));
        return List.of(section, section + "/{name}");
    }

    /** Returns whether a path within the app is that of the admin endpoint's settings. */
    boolean isAdminSettings(String path) {
        PathMappedEndpoints all = path.endsWith("/settings") ? mapped.getIfUnique() : null;
        return all != null && path.equals(all.getPath(ADMIN) + "/settings");
    }
}
