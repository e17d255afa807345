package io.github.rpcresources;

import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.spi.settings.Settings;

/** Makes resources that read a test's clocks. */
public final class TestResources {
    private TestResources() {}

    public static RpcResources of(Settings settings, Clocks clocks) {
        return new DefaultRpcResources(new Engine(settings, clocks));
    }
}
