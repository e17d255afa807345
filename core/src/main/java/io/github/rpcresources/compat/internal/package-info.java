/** All that core knows of other libraries' private members. */
@NullMarked
package io.github.rpcresources.compat.internal;

import org.jspecify.annotations.NullMarked;
