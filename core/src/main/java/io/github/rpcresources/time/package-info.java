/** Where the time of calls goes. */
@NullMarked
package io.github.rpcresources.time;

import org.jspecify.annotations.NullMarked;
