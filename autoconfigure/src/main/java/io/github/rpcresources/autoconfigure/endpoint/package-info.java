/** The Actuator endpoint, and the startup line that says where it is. */
@NullMarked
package io.github.rpcresources.autoconfigure.endpoint;

import org.jspecify.annotations.NullMarked;
