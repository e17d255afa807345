/**
 * Works out how loaded the server is, for the balancers of its clients.
 *
 * <p>The load is only reported, and is never a health status. That would take a busy instance out of service, and
 * overload the rest.
 */
@NullMarked
package io.github.rpcresources.load.internal;

import org.jspecify.annotations.NullMarked;
