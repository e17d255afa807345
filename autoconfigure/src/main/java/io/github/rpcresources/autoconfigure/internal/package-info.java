/** The properties, and how they are read and checked. Their names are API; these classes are not. */
@NullMarked
package io.github.rpcresources.autoconfigure.internal;

import org.jspecify.annotations.NullMarked;
