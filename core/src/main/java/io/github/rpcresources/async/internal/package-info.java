/** Follows a call's bill and priority through Reactor and Kotlin coroutines, where the app has them. */
@NullMarked
package io.github.rpcresources.async.internal;

import org.jspecify.annotations.NullMarked;
