/** Names the app's connection pools, for the calls that wait for them. */
@NullMarked
package io.github.rpcresources.autoconfigure.jdbc;

import org.jspecify.annotations.NullMarked;
