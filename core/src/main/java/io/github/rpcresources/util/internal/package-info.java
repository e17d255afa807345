/** Small tools that every part uses. */
@NullMarked
package io.github.rpcresources.util.internal;

import org.jspecify.annotations.NullMarked;
