/** The settings and figures of what streams have yet to send. */
@NullMarked
package io.github.rpcresources.streams;

import org.jspecify.annotations.NullMarked;
