package io.github.rpcresources.batching;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Rpc;
import io.grpc.Status;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchingFallbackTest {
    @Test
    void whenAPrivateFieldIsRenamedCallsTakeTheStockPath(@TempDir Path patched) throws Exception {
        String framer = "io/grpc/internal/MessageFramer.class";
        Files.createDirectories(patched.resolve(framer).getParent());
        try (InputStream original = ClassLoader.getSystemResourceAsStream(framer)) {
            String renamed = new String(original.readAllBytes(), ISO_8859_1)
                    .replace("currentMessageSeqNo", "renamedMessageSeqNo");
            Files.writeString(patched.resolve(framer), renamed, ISO_8859_1);
        }

        String output = OwnJvm.run(BatchingFallbackTest.class, List.of(patched));

        assertThat(output)
                .contains("Streams will not be batched", "OK [0] unsupported", "MessageFramer.currentMessageSeqNo");
    }

    public static void main(String[] arguments) {
        try (Loopback rpc = new Loopback()) {
            rpc.settings.batching(batching -> batching.enabled(true));
            rpc.serve(Rpc.CHAT, Rpc.answering(() -> {})).start();
            try (WriteBatch batch = WriteBatch.open()) {
                Exchange call = rpc.call(Rpc.CHAT);
                Status.Code code = call.code();
                BatchingSnapshot batching = rpc.resources.snapshot().batching();
                System.out.println(code + " " + call.numbers() + " " + batching.state() + " " + batching.reason());
            }
        }
    }
}
