package io.github.rpcresources.sample;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuScope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.springframework.stereotype.Component;

/** The shop's products, in memory. A product's id is its position. */
@Component
class Products {
    private static final List<String> COLOURS =
            List.of("amber", "black", "blue", "copper", "green", "grey", "ivory", "olive", "red", "white");
    private static final List<String> MATERIALS =
            List.of("bamboo", "ceramic", "cotton", "glass", "leather", "linen", "oak", "steel", "walnut", "wool");
    private static final List<String> THINGS =
            List.of("basket", "bench", "bowl", "chair", "clock", "lamp", "mirror", "shelf", "stool", "tray");
    private static final List<String> SIZES = List.of("mini", "small", "medium", "large", "giant");

    private final List<String> names = new ArrayList<>();
    private final AtomicIntegerArray cents;

    Products(RpcResources resources) {
        // Any code can be billed to a name. This shows under cpu.scopes.
        try (CpuScope scope = resources.cpu().open("load-products")) {
            for (String colour : COLOURS) {
                for (String material : MATERIALS) {
                    for (String thing : THINGS) {
                        SIZES.forEach(size -> names.add(String.join(" ", colour, material, thing, size)));
                    }
                }
            }
            cents = new AtomicIntegerArray(
                    new Random(1).ints(names.size(), 500, 20_000).toArray());
        }
    }

    List<String> names() {
        return Collections.unmodifiableList(names);
    }

    int count() {
        return names.size();
    }

    boolean has(int id) {
        return id >= 0 && id < count();
    }

    /** Returns about 2 KB of text. */
    String description(int id) {
        return ("A " + names.get(id) + ". ").repeat(70);
    }

    int cents(int id) {
        return cents.get(id);
    }

    void setCents(int id, int price) {
        cents.set(id, price);
    }
}
