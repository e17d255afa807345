/**
 * The rules that tell an operator what is wrong, and what to change.
 *
 * <p>A rule is a static function of values: the series of totals, the current figures, the settings and the wiring. It has
 * no state and no clock, and is run only when somebody reads the advice. So a finding goes away once its cause has left the
 * last minute, and a rule can be tested on made-up totals. Those named {@code *SetupRules} find settings that do nothing.
 */
@NullMarked
package io.github.rpcresources.advice.internal;

import org.jspecify.annotations.NullMarked;
