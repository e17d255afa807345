/** Shared between packages and modules. Not API: anything here may change in any release. */
@NullMarked
package io.github.rpcresources.advice.internal;

import org.jspecify.annotations.NullMarked;
