package io.github.rpcresources.spi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class SpiTest {
    @Test
    void resourcesThatTheAppHasImplementedItselfAreRefusedByName() {
        var own = (RpcResources) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {RpcResources.class}, (proxy, method, arguments) -> null);

        assertThatThrownBy(() -> Spi.of(own))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(
                        "must come from RpcResources.builder()", own.getClass().getName());
    }
}
