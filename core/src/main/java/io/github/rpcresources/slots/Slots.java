package io.github.rpcresources.slots;

import java.util.function.Consumer;

/** The app's own slot pools, by name. Look one up once, and keep it. Not for implementing. */
public interface Slots {

    /**
     * Returns the pool of this name, making it at first use with a fixed limit and default options.
     *
     * @throws IllegalArgumentException if the pool exists with another limit, the limit is below 1, or the name is
     *     blank, unprintable, over 200 characters or {@code grpc}, which is the server's own pool
     * @throws IllegalStateException if there are 256 pools already
     */
    SlotPool pool(String name, int limit);

    /**
     * Returns the pool of this name, making it at first use with the given settings.
     *
     * @throws IllegalArgumentException if the pool exists with other options, an option is for the server's pool alone,
     *     or the name is blank, unprintable, over 200 characters or {@code grpc}, which is the server's own pool
     * @throws IllegalStateException if there are 256 pools already
     */
    SlotPool pool(String name, Consumer<SlotOptions> settings);
}
