/** Task groups as beans, and CPU billing across Boot's task executor. */
@NullMarked
package io.github.rpcresources.autoconfigure.task;

import org.jspecify.annotations.NullMarked;
