/** Admission of HTTP requests to the server's slot pool, for Spring MVC and WebFlux. */
@NullMarked
package io.github.rpcresources.autoconfigure.http;

import org.jspecify.annotations.NullMarked;
