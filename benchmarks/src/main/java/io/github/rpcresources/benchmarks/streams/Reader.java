package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Page;

/** Receives items or pages of them, and checks that none is lost, repeated or out of order. */
class Reader<T> extends Counted<T> {

    @Override
    public void onNext(T message) {
        if (message instanceof Page page) {
            page.getItemsList().forEach(this::count);
        } else {
            count((Item) message);
        }
    }

    private void count(Item item) {
        Figures.check(item.getNumber() == ++items, "An item came out of order");
    }
}
