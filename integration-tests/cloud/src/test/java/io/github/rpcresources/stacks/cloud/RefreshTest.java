package io.github.rpcresources.stacks.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;

/** Covers {@code RefreshCheck}. */
@ExtendWith(OutputCaptureExtension.class)
class RefreshTest {
    private static final String OR_OVERRIDE = "It takes a restart, or an override";

    private final Map<String, String> configuration = new LinkedHashMap<>(Map.of(
            "rpc-resources.slots.limit", "4",
            "rpc-resources.slots.max-wait", "${patience}",
            "rpc-resources.slots.queue-capacity", "7",
            "rpc-resources.slots.propagate-except[0]", "partner",
            "patience", "2s"));
    private Path file;
    private ConfigurableApplicationContext app;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        file = folder.resolve("app.properties");
        write();
        app = new SpringApplicationBuilder(App.class)
                .web(WebApplicationType.NONE)
                .run("--spring.config.location=" + file.toUri(), "--spring.main.lazy-initialization=true");
    }

    @AfterEach
    void stop() {
        app.close();
    }

    private void write() throws IOException {
        Files.write(
                file,
                configuration.entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .toList());
    }

    private void refresh(Map<String, String> changes) throws IOException {
        configuration.putAll(changes);
        write();
        app.getBean(ContextRefresher.class).refresh();
    }

    private List<Advice> advice() {
        return app.getBean(RpcResources.class).snapshot().advice().stream()
                .filter(advice -> advice.finding().startsWith("A refresh"))
                .toList();
    }

    private Advice adviceOn(String key) {
        return advice().stream()
                .filter(advice -> advice.subject().equals("rpc-resources." + key))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aChangedKeyIsNamedOnceAndUntilItsValueIsBack(CapturedOutput output) throws IOException {
        refresh(Map.of("rpc-resources.slots.limit", "8"));
        refresh(Map.of("other", "1"));

        assertThat(output)
                .containsOnlyOnce(
                        "A refresh has changed rpc-resources.slots.limit from '4' to '8', which has no effect. "
                                + OR_OVERRIDE);
        assertThat(advice()).singleElement().extracting(Advice::settings).isEqualTo(Map.of("slots.limit", "8"));
        assertThat(app.getBean(RpcResources.class).snapshot().slots().get(0).limit())
                .isEqualTo(4);

        refresh(Map.of("rpc-resources.slots.limit", "4"));

        assertThat(advice()).isEmpty();
    }

    @Test
    void eachKeySaysWhatItTakesAndItsOverrideEndsTheAdvice() throws IOException {
        configuration.remove("rpc-resources.slots.queue-capacity");
        configuration.remove("rpc-resources.slots.propagate-except[0]");
        refresh(Map.of(
                "patience", "3s",
                "rpc-resources.executor.threads", "37",
                "rpc-resources.methods.search.match", "shop.Catalog/Search",
                "rpc-resources.methods.search.limit", "2"));

        assertThat(adviceOn("slots.queue-capacity").finding()).contains("from '7' to unset");
        assertThat(adviceOn("slots.max-wait").finding()).contains("from '2s' to '3s'");
        assertThat(adviceOn("methods.search.limit").suggestion()).startsWith(OR_OVERRIDE);

        for (String key : List.of("slots.queue-capacity", "slots.max-wait", "methods.search.limit")) {
            app.getBean(LiveSettings.class).override(adviceOn(key).settings(), Duration.ofHours(1), null);
        }

        assertThat(advice()).singleElement().satisfies(advice -> {
            assertThat(advice.suggestion()).isEqualTo("It takes a restart.");
            assertThat(advice.subject()).isEqualTo("rpc-resources.executor.threads");
            assertThat(advice.alsoAbout()).containsExactly("rpc-resources.slots.propagate-except[0]");
        });
    }

    @Test
    void aBadValueOrKeyIsNamedAndDoesNotFailTheRefresh(CapturedOutput output) throws IOException {
        refresh(Map.of("rpc-resources.slots.limit", "lots"));
        assertThat(adviceOn("slots.limit").suggestion()).contains("would not start", "Write a whole number");

        refresh(Map.of("rpc-resources.slots.limit", "4", "rpc-resources.slots.limt", "8"));
        assertThat(adviceOn("slots.limt").suggestion()).contains("would not start");

        refresh(Map.of("patience", "${patience}"));
        assertThat(output).contains("properties cannot be read");
    }
}
