package io.github.rpcresources.spi;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.internal.DefaultRpcResources;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.util.internal.JvmClocks;

/** The side of an {@link RpcResources} that adapters and exporters see. */
public interface Spi {
    /**
     * Returns that side of an {@code RpcResources}.
     *
     * @throws IllegalArgumentException if it did not come from {@link RpcResources#builder()}
     */
    static Spi of(RpcResources resources) {
        if (resources instanceof Spi spi) {
            return spi;
        }
        throw new IllegalArgumentException("RpcResources must come from RpcResources.builder(), but this is a "
                + resources.getClass().getName());
    }

    /** Starts an {@code RpcResources} with settings that an adapter has read from a configuration. */
    static RpcResources start(Settings settings) {
        return new DefaultRpcResources(settings, new JvmClocks());
    }

    /** Returns what exporters and the endpoint read. */
    Figures figures();

    /** Returns what the admin endpoint does. */
    Control control();

    /** Returns where rules of advice are added. */
    Advisor advice();

    /** Returns where adapters say what they have wired. */
    Wiring wiring();

    /** Returns where a transport brings its calls. */
    Calls calls();

    /** Returns the timer and the pool. */
    BackgroundThreads threads();

    /** Returns the settings in force, and the way to change them. */
    Configuration configuration();

    /** Says that the app has begun to shut down, which may be long before this is closed. */
    void beginShutdown();
}
