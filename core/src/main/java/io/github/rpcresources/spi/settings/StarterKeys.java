package io.github.rpcresources.spi.settings;

import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static io.github.rpcresources.spi.settings.ValueType.TEXT;

/** The keys that belong to no part of the engine. All but the first are read only by the Spring starter, as it starts. */
public final class StarterKeys {
    static final Section TOP = Section.of("");
    static final Section METRICS = Section.of("metrics");
    static final Section HTTP = Section.of("http");

    public static final Key<Boolean> ENABLED = TOP.key("enabled", SWITCH)
            .byDefault("true")
            .means(
                    "With `false`, nothing is measured, throttled or shed, and [the app still works](#switching-it-off)");

    public static final Key<Boolean> METRICS_ENABLED = METRICS.key("enabled", SWITCH)
            .byDefault("true")
            .means("Publish the figures as Micrometer [meters](endpoint.md#meters)");

    public static final Key<Boolean> FAST_OBSERVATIONS = METRICS.key("fast-observations", SWITCH)
            .byDefault("true")
            .means("Count the messages of streams [cheaply](observations.md), into the same `grpc.*` meters."
                    + " It does not depend on `metrics.enabled`");

    public static final Key<Boolean> HTTP_ENABLED = HTTP.key("enabled", SWITCH)
            .byDefault("true")
            .means("Bill requests to Spring MVC and WebFlux to [their routes](cpu.md#http-routes)");

    public static final Key<Boolean> HTTP_ADMISSION = HTTP.key("admission", SWITCH)
            .byDefault("false")
            .means("Requests to Spring MVC and WebFlux take slots from the server's pool, and a refusal is a 503."
                    + " Routes need it");

    public static final Key<String> HTTP_PRIORITY_HEADER = HTTP.key("priority-header", TEXT)
            .checkedBy(HeaderNames::textHeader)
            .means("Header in which HTTP requests may choose their priority. Any browser can set it");

    private StarterKeys() {}
}
