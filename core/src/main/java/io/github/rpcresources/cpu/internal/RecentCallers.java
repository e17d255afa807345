package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.internal.CallerTotals.Sums;
import java.util.Map;

/**
 * What callers asked for and used in the last minute. The registry keeps that itself, to know whom it may forget.
 *
 * @param all includes the callers that have been forgotten
 */
public record RecentCallers(Sums all, Sums unnamed, Map<String, Sums> named) {}
