/** The last quarter of an hour, for the live page. */
@NullMarked
package io.github.rpcresources.history.internal;

import org.jspecify.annotations.NullMarked;
