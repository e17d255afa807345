/**
 * All that this module knows of Spring's and Micrometer's private parts, and its only reflection on what is not public.
 * The classes here only read and write. What to do with that is decided elsewhere.
 *
 * <p>Each class that names a private member has a {@link io.github.rpcresources.spi.Probe}. The feature that needs it adds
 * the probe to the advice at startup, which runs it, and does without the member if it fails.
 */
@NullMarked
package io.github.rpcresources.autoconfigure.compat;

import org.jspecify.annotations.NullMarked;
