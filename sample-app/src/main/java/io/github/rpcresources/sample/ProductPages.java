package io.github.rpcresources.sample;

import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** An HTTP route. It is billed, and takes its slots, beside the RPCs. */
@RestController
class ProductPages {
    private final Products products;

    ProductPages(Products products) {
        this.products = products;
    }

    record Page(String name, int cents, List<String> similar) {}

    @GetMapping("/products/{id}")
    Page show(@PathVariable("id") int id) {
        if (!products.has(id)) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no product " + id);
        }
        String name = products.names().get(id);
        return new Page(name, products.cents(id), Spelling.nearest(name, products.names()));
    }
}
