package io.github.rpcresources.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Context;
import io.grpc.Deadline;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class UntimedDeadlinesTest {
    @Test
    void theContextHasTheDeadlineAndEndsWithItsAncestor() {
        Deadline deadline = Deadline.after(1, TimeUnit.HOURS);
        Context.CancellableContext parent = Context.ROOT.withCancellation();

        Context child = UntimedDeadlines.add(parent, deadline);

        assertThat(child.getDeadline()).isSameAs(deadline);
        assertThat(child.isCancelled()).isFalse();
        parent.cancel(null);
        assertThat(child.isCancelled()).isTrue();
    }
}
