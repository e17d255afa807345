package io.github.rpcresources.autoconfigure.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.spi.WorkContext;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitingContextsTest {
    private final WaitingContexts waiting = new WaitingContexts();

    private record Numbered(int number) implements WorkContext {
        @Override
        public CpuScope begin() {
            return () -> {};
        }

        @Override
        public Runnable wrap(Runnable task) {
            return task;
        }

        @Override
        public WorkContext forTask() {
            return this;
        }
    }

    private static Runnable newTask() {
        return new FutureTask<>(() -> null);
    }

    @Test
    void contextsOfDroppedTasksDoNotPileUpOrPushOutThoseOfQueuedOnes() {
        WorkContext context = new Numbered(0);
        Runnable queued = newTask();
        waiting.add(queued, context, List.of());

        for (int i = 0; i < 10_000; i++) {
            waiting.add(i % 2 == 0 ? queued : newTask(), context, List.of(queued));
        }

        assertThat(waiting.size()).isLessThanOrEqualTo(WaitingContexts.SPARE + 2);
        assertThat(waiting.take(queued)).isSameAs(context);
    }

    @Test
    void aTaskThatIsSubmittedAgainTakesItsNewestContextFirst() {
        Runnable task = newTask();
        waiting.add(task, new Numbered(1), List.of());
        waiting.add(task, null, List.of(task));

        assertThat(waiting.take(task)).isNull();
        assertThat(waiting.take(task)).isEqualTo(new Numbered(1));
        assertThat(waiting.size()).isZero();
    }

    @Test
    void threadsThatShareATaskTakeEachOfItsContextsOnce() {
        Runnable shared = newTask();
        List<WorkContext> added =
                IntStream.range(0, 10_000).<WorkContext>mapToObj(Numbered::new).toList();

        List<WorkContext> taken = added.parallelStream()
                .map(context -> {
                    waiting.add(shared, context, List.of());
                    return waiting.take(shared);
                })
                .toList();

        assertThat(new HashSet<>(taken).containsAll(added)).isTrue();
        assertThat(waiting.size()).isZero();
    }
}
