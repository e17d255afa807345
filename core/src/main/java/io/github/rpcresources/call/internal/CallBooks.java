package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import org.jspecify.annotations.Nullable;

/** Where one call's figures go. */
interface CallBooks extends CallAdmission.Books {
    /** Returns the name of the call's method or route. */
    String name();

    /** Call it before the call asks for a slot. */
    void setCaller(@Nullable CallerAccount caller);

    /** Returns when the call's figures were posted, or 0 if they have not been. */
    long endedAtNanos();
}
