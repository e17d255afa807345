package io.github.rpcresources.util.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DaemonThreadsTest {
    @Test
    void aThreadTakesNothingOverFromTheOneThatNeedsIt() {
        var threads = new DaemonThreads("test");
        var user = new InheritableThreadLocal<String>();
        var userSeen = new CompletableFuture<String>();
        var made = new CompletableFuture<Thread>();
        var needer = new Thread(() -> {
            user.set("alice");
            made.complete(threads.newThread(() -> userSeen.complete(user.get())));
        });
        needer.setContextClassLoader(ClassLoader.getPlatformClassLoader());
        needer.setDaemon(false);
        needer.start();

        Thread thread = made.join();
        assertThat(thread.getName()).isEqualTo("rpc-resources-test-1");
        assertThat(thread.isDaemon()).isTrue();
        assertThat(thread.getContextClassLoader())
                .isSameAs(Thread.currentThread().getContextClassLoader());
        thread.start();
        assertThat(userSeen.join()).isNull();
    }
}
