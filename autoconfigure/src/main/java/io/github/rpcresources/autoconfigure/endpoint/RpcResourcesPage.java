package io.github.rpcresources.autoconfigure.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.core.io.ClassPathResource;

/**
 * Gives browsers a live page at the endpoint's own URL. It is one document that loads nothing else and polls that same
 * URL for JSON, so it needs no route, base path or security rule of its own.
 */
@EndpointWebExtension(endpoint = RpcResourcesEndpoint.class)
final class RpcResourcesPage {
    /** Each of these replaces a comment that names it in the document. */
    private static final List<String> PARTS = List.of("page.css", "dom.js", "charts.js", "page.js");

    private final String html = assemble();

    @ReadOperation(produces = "text/html")
    public String page() {
        return html;
    }

    private static String assemble() {
        String html = read("page.html");
        for (String part : PARTS) {
            html = html.replace("/* " + part + " */", read(part));
        }
        return html;
    }

    private static String read(String name) {
        try {
            return new ClassPathResource(name, RpcResourcesPage.class).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
