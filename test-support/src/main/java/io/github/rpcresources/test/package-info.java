/** Holds RPCs and HTTP requests to budgets of CPU and allocation, in tests. */
@NullMarked
package io.github.rpcresources.test;

import org.jspecify.annotations.NullMarked;
