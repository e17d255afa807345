package io.github.rpcresources;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.util.internal.Clocks;

/** Makes resources that read a test's clocks. */
public final class TestResources {
    private TestResources() {}

    public static RpcResources of(Settings settings, Clocks clocks) {
        return new DefaultRpcResources(new Engine(settings, clocks));
    }
}
