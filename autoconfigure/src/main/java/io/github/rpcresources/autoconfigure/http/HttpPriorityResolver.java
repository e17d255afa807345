package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.policy.Priority;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;

/**
 * The app's own rule for an HTTP request's priority. Declare one as a bean. It runs after Spring Security, on Spring MVC
 * and WebFlux alike, for each request that takes a slot.
 */
@FunctionalInterface
public interface HttpPriorityResolver {
    /**
     * Returns the request's priority. It must be quick and must not block. If it throws, {@code configured} is used.
     *
     * @param principal null if the request is not authenticated
     * @param configured what the route's settings and the priority header give
     */
    Priority resolve(HttpRequest request, @Nullable Principal principal, Priority configured);
}
