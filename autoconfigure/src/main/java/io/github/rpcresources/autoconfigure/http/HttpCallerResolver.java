package io.github.rpcresources.autoconfigure.http;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;

/**
 * The app's own rule for who makes an HTTP request, in place of the caller header. Declare one as a bean. It runs after
 * Spring Security, on Spring MVC and WebFlux alike, for each request that takes a slot, or for every request if admission is off.
 */
@FunctionalInterface
public interface HttpCallerResolver {
    /**
     * Returns the caller's name, or null if it has none. It must be quick and must not block. If it throws, the request
     * has no name.
     *
     * @param principal null if the request is not authenticated
     */
    @Nullable
    String resolve(HttpRequest request, @Nullable Principal principal);
}
