package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IndexedHeapTest {
    private static final int SIZE = 1024;

    private final int[] keys = new int[SIZE];
    private final Comparator<Integer> byKey = Comparator.comparingInt(member -> keys[member]);
    private int comparisons;

    @Test
    void firstIsTheLeastAfterEachChangeAndEachTakesLogarithmicTime() {
        IndexedHeap<Integer> heap = new IndexedHeap<>((a, b) -> {
            comparisons++;
            return byKey.compare(a, b);
        });
        List<IndexedHeap.Node<Integer>> nodes = IntStream.range(0, SIZE)
                .mapToObj(IndexedHeap.Node<Integer>::new)
                .toList();
        Set<Integer> members = new HashSet<>();
        var random = new SplittableRandom(1);

        for (int i = 0; i < 20_000; i++) {
            int member = i % 5 == 0 && !heap.isEmpty() ? heap.first() : random.nextInt(SIZE);
            comparisons = 0;
            switch (random.nextInt(4)) {
                case 0 -> {
                    heap.remove(nodes.get(member));
                    members.remove(member);
                }
                case 1 -> {
                    keys[member] = random.nextInt(10_000);
                    heap.reorder(nodes.get(member));
                }
                default -> {
                    heap.add(nodes.get(member));
                    members.add(member);
                }
            }
            assertThat(comparisons).isLessThanOrEqualTo(22);
            assertThat(heap.isEmpty()).isEqualTo(members.isEmpty());
            if (!members.isEmpty()) {
                assertThat(keys[heap.first()]).isEqualTo(keys[Collections.min(members, byKey)]);
            }
        }
    }
}
