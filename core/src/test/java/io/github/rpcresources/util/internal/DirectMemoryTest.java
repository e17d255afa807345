package io.github.rpcresources.util.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.OwnJvm;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectMemoryTest {
    @ParameterizedTest
    @CsvSource({
        "-XX:MaxDirectMemorySize=48m, 48",
        "-Dio.netty.maxDirectMemory=33554432, 32",
        "-Dio.netty.maxDirectMemory=0, 96"
    })
    void itIsWhatNettyOrTheJvmWasToldOrElseTheHeap(String flag, int megabytes) throws Exception {
        assertThat(OwnJvm.run(DirectMemoryTest.class, List.of(), "-XX:+UseG1GC", "-Xmx96m", flag))
                .contains(megabytes + " MB");
    }

    public static void main(String[] arguments) {
        System.out.println((DirectMemory.maxBytes() >> 20) + " MB");
    }
}
