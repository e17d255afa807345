package io.github.rpcresources.streams.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.streams.internal.Sender.Target;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SenderTest {
    private final Sender sender = CompletableFuture.supplyAsync(Sender::current, task -> new Thread(task).start())
            .join();
    private final Object call = new Object();
    private final Object otherCall = new Object();

    @Test
    void itServesOthersOnlyWhileAnotherOfItsStreamsIsOpen() {
        var first = new Target(null);
        sender.turnTo(first, null);
        assertThat(sender.servesOthers(null)).isFalse();

        sender.turnTo(new Target(null), null);
        assertThat(sender.servesOthers(null)).isTrue();

        first.close();
        assertThat(sender.servesOthers(null)).isFalse();
    }

    @Test
    void whatAPoolsThreadSentAsAPartOfAnEarlierCallDoesNotCount() {
        sender.turnTo(new Target(otherCall), otherCall);
        sender.turnTo(new Target(call), call);

        assertThat(sender.servesOthers(call)).isFalse();
        assertThat(sender.servesOthersFor(call)).isFalse();
    }

    @Test
    void workOfOneCallThatSendsOnTheStreamsOfOthersIsABroadcaster() {
        sender.turnTo(new Target(otherCall), call);
        sender.turnTo(new Target(call), call);

        assertThat(sender.servesOthersFor(call)).isTrue();
    }
}
