/**
 * Measures HTTP requests and admits them to the server's slot pool, for Spring MVC and WebFlux.
 *
 * <p>A request's call begins in the outermost filter, which is {@code ServletAccountingFilter} or {@code
 * ReactiveAccountingFilter}. It is bound to its route when Spring has chosen its handler. Its slot does not follow its
 * callbacks as an RPC's does. The innermost filter asks for it through {@code HttpAdmission}, and a {@code HeldSlot} gives it
 * back. {@code IdleRequests} finds the requests that hold a slot and only wait.
 */
@NullMarked
package io.github.rpcresources.autoconfigure.http;

import org.jspecify.annotations.NullMarked;
