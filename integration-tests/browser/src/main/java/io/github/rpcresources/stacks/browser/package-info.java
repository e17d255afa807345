/** The browser that the page's tests share. */
@NullMarked
package io.github.rpcresources.stacks.browser;

import org.jspecify.annotations.NullMarked;
