package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.Spi;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** Shows the figures. Reading resets nothing, and there is no write operation. */
@Endpoint(id = RpcResourcesEndpoint.ID)
public class RpcResourcesEndpoint {
    static final String ID = "rpcresources";

    private final RpcResources resources;

    /** Creates an endpoint that shows the given resources. */
    public RpcResourcesEndpoint(RpcResources resources) {
        this.resources = resources;
    }

    /** Returns every section. */
    @ReadOperation
    public Map<String, Object> all() {
        return OperationResponseBody.of(JsonTree.of(resources.snapshot()));
    }

    /** Returns an object with only the given top-level key, or null if there is no such key. */
    @ReadOperation
    public @Nullable Map<String, Object> section(@Selector String section) {
        return Spi.of(resources)
                .figures()
                .section(section)
                .map(figures -> OperationResponseBody.of(Map.of(section, JsonTree.plain(figures))))
                .orElse(null);
    }

    /** Returns the figures of one method, or null if it is unknown or the section is not that of the methods. */
    @ReadOperation
    public @Nullable Map<String, Object> method(
            @Selector String section, @Selector String service, @Selector String method) {
        // Not one selector for the remaining path: behind another selector, web stacks disagree on where that starts.
        if (!section.equals("methods")) {
            return null;
        }
        return Spi.of(resources)
                .figures()
                .method(service + "/" + method)
                .map(figures -> OperationResponseBody.of(JsonTree.of(figures)))
                .orElse(null);
    }
}
