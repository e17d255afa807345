package io.github.rpcresources.stacks.otel;

import static io.github.rpcresources.stacks.otel.StreamingApp.DOWNLOAD;
import static io.github.rpcresources.stacks.otel.StreamingApp.MESSAGES;
import static io.github.rpcresources.stacks.otel.StreamingApp.UPLOAD;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.grpc.MethodDescriptor;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent adds its interceptors as a server or channel is built, so they wrap calls wherever ours are. */
class OpenTelemetryAgentTest {
    private static final int SERVER_SPAN = 2;
    private static final int CLIENT_SPAN = 3;

    private static JsonNode report;
    private static List<JsonNode> spans;

    @BeforeAll
    static void runTheAppUnderTheAgent(@TempDir Path folder) throws Exception {
        Path reportFile = folder.resolve("report.json");
        Path traces = folder.resolve("traces.json");
        Path log = folder.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(command(reportFile))
                .redirectOutput(traces.toFile())
                .redirectError(log.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("OTEL_"));
        Process app = builder.start();
        try {
            boolean ended = app.waitFor(3, TimeUnit.MINUTES);
            assertThat(ended && app.exitValue() == 0)
                    .as("The app ended well. Its log: %s", Files.readString(log))
                    .isTrue();
        } finally {
            app.destroyForcibly();
        }
        ObjectMapper json = new ObjectMapper();
        report = json.readTree(reportFile.toFile());
        spans = json.readerFor(JsonNode.class).<JsonNode>readValues(Files.readString(traces)).readAll().stream()
                .flatMap(export -> export.findValues("spans").stream())
                .flatMap(JsonNode::valueStream)
                .toList();
    }

    /** Spans go to standard output, and nothing else is exported or looked up, so nothing leaves the machine. */
    private static List<String> command(Path reportFile) {
        List<String> jars = List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
        String agent = jars.stream()
                .filter(jar -> new File(jar).getName().startsWith("opentelemetry-javaagent"))
                .findAny()
                .orElseThrow();
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-javaagent:" + agent,
                "-Dotel.traces.exporter=experimental-otlp/stdout",
                "-Dotel.metrics.exporter=none",
                "-Dotel.logs.exporter=none",
                "-Dotel.resource.providers.aws.enabled=false",
                "-Dotel.resource.providers.azure.enabled=false",
                "-Dotel.resource.providers.gcp.enabled=false",
                "-Dotel.span.event.count.limit=" + 2 * MESSAGES,
                "-cp",
                jars.stream().filter(jar -> !jar.equals(agent)).collect(joining(File.pathSeparator)),
                StreamingApp.class.getName(),
                reportFile.toString());
    }

    @Test
    void everyMessageArrivesInOrder() {
        List<Integer> numbers = IntStream.rangeClosed(1, MESSAGES).boxed().toList();

        assertThat(report.get("downloaded").valueStream().map(JsonNode::asInt).toList())
                .isEqualTo(numbers);
        assertThat(report.get("uploaded").valueStream().map(JsonNode::asInt).toList())
                .isEqualTo(numbers);
    }

    @Test
    void serverAndClientSendInBatches() {
        assertThat(List.of(batching(DOWNLOAD, "server"), batching(UPLOAD, "client")))
                .allSatisfy(sender -> {
                    assertThat(sender.get("messages").asInt()).isGreaterThan(MESSAGES / 2);
                    assertThat(sender.get("batches").asInt())
                            .isLessThan(sender.get("messages").asInt());
                });
    }

    @Test
    void serverAndClientReadAhead() {
        assertThat(List.of(batching(UPLOAD, "server"), batching(DOWNLOAD, "client")))
                .allSatisfy(reader ->
                        assertThat(reader.get("readAheadMessages").asInt()).isPositive());
    }

    @Test
    void theAgentSeesEachMessageAtBothEnds() {
        assertThat(messageEvents(DOWNLOAD, SERVER_SPAN, "SENT")).isEqualTo(MESSAGES);
        assertThat(messageEvents(DOWNLOAD, CLIENT_SPAN, "RECEIVED")).isEqualTo(MESSAGES);
        assertThat(messageEvents(UPLOAD, CLIENT_SPAN, "SENT")).isEqualTo(MESSAGES);
        assertThat(messageEvents(UPLOAD, SERVER_SPAN, "RECEIVED")).isEqualTo(MESSAGES);
    }

    private static JsonNode batching(MethodDescriptor<?, ?> method, String side) {
        return report.at("/batching/methods")
                .valueStream()
                .filter(row -> row.get("name").asText().equals(method.getFullMethodName())
                        && row.get("side").asText().equals(side))
                .findAny()
                .orElseThrow(() -> new AssertionError("No " + side + " row in " + report.get("batching")));
    }

    private static long messageEvents(MethodDescriptor<?, ?> method, int spanKind, String type) {
        return spans.stream()
                .filter(span -> span.get("name").asText().equals(method.getFullMethodName())
                        && span.get("kind").asInt() == spanKind)
                .flatMap(span -> span.path("events").valueStream())
                .filter(event -> event.findValuesAsText("stringValue").contains(type))
                .count();
    }
}
