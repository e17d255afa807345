/** Stands for a library whose auto-configurations sort after ours by name. */
@NullMarked
package org.example.security;

import org.jspecify.annotations.NullMarked;
