package io.github.rpcresources.sample;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.metrics.Histogram;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;

/** The background job. Its task group, set up in {@code application.yml}, keeps it to a tenth of a core. */
@Component("sitemapBuilder")
class Sitemap {
    private static final List<String> LANGUAGES = List.of("de", "en", "es", "fr", "it", "nl", "pl", "sv");

    private final Products products;
    private final Histogram sizes;

    Sitemap(Products products, RpcResources resources) {
        this.products = products;
        this.sizes = resources.metrics().histogram("sitemap-bytes");
    }

    @Async("sitemap")
    public void rebuild() {
        var zipped = new ByteArrayOutputStream();
        try (Writer pages = new OutputStreamWriter(new GZIPOutputStream(zipped), StandardCharsets.UTF_8)) {
            for (int id = 0; id < products.count(); id++) {
                String slug = products.names().get(id).replace(' ', '-');
                for (String language : LANGUAGES) {
                    pages.write("/" + language + "/" + slug + "?cents=" + products.cents(id) + "\n");
                }
                Tasks.checkpoint(); // Here the executor may pause the job.
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        sizes.record(zipped.size());
    }
}
