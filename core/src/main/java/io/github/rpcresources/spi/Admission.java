package io.github.rpcresources.spi;

import io.github.rpcresources.slots.RefusalReason;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One call's claim on a slot of the server's pool. Any thread may report any event, any number of times.
 *
 * <p>After a wait, the futures complete on some other call's thread. Move to a thread of your own to go on.
 */
public interface Admission {
    /** Asks for a slot. */
    void ask();

    /** Asks for a slot, for a call that came through a container's queue to this thread, and goes on to {@link #await}. */
    void askToBlock();

    /** Completes as empty once the call has its slot, or with the reason why it gets none, unless it is released first. */
    CompletableFuture<Optional<RefusalReason>> refusal();

    /**
     * Blocks until there is a {@link #refusal} or a slot.
     *
     * @param maxBlocked how many threads may block here at once. Past that, the least important call is refused
     */
    Optional<RefusalReason> await(int maxBlocked);

    /** Gives back the slot, or the place in the queue. The call goes on. */
    void release();

    /** Takes a slot again for a call that has released its own. That cannot be refused. Run the result to give it back. */
    CompletableFuture<Runnable> regain();
}
