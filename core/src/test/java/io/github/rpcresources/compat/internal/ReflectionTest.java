package io.github.rpcresources.compat.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.okhttp.OkHttpChannelBuilder;
import org.junit.jupiter.api.Test;

class ReflectionTest {
    @Test
    void aGetterIsFoundAboveAClassWhoseMethodsNameAMissingClass() {
        assertThatThrownBy(OkHttpChannelBuilder.class::getDeclaredMethods).isInstanceOf(NoClassDefFoundError.class);

        Object delegate = Reflection.read(OkHttpChannelBuilder.forAddress("127.0.0.1", 1), "delegate()");

        assertThat(delegate.getClass().getSimpleName()).isEqualTo("ManagedChannelImplBuilder");
    }
}
