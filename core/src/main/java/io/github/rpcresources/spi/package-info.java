/**
 * What adapters and exporters use: the starter, the test library, and any code that joins another transport or another
 * monitoring system. It starts at {@link io.github.rpcresources.spi.Spi}.
 *
 * <p>Apps have no need of it, and it may change from one release to the next.
 */
@NullMarked
package io.github.rpcresources.spi;

import org.jspecify.annotations.NullMarked;
