package io.github.rpcresources.stacks.backends;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.JobSnapshot;
import io.github.rpcresources.RpcResources;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

class KafkaListenerTest {
    @EnableAutoConfiguration(excludeName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
    static class App {
        @KafkaListener(id = "invoices", topics = "orders", concurrency = "2")
        void invoice(String order) throws InterruptedException {
            Thread.sleep(Long.parseLong(order));
        }

        @KafkaListener(groupId = "audit", topics = "orders")
        void audit(String order) {
            assertThat(order).isNotEmpty();
        }
    }

    @Test
    void eachListenerIsAJobByItsIdOrElseItsTopic() {
        var broker = new EmbeddedKafkaKraftBroker(1, 2, "orders");
        broker.afterPropertiesSet();
        try (var app = new SpringApplicationBuilder(App.class)
                .web(WebApplicationType.NONE)
                .properties(
                        "spring.kafka.bootstrap-servers=" + broker.getBrokersAsString(),
                        "spring.kafka.consumer.auto-offset-reset=earliest",
                        "spring.kafka.listener.observation-enabled=true")
                .run()) {
            @SuppressWarnings("unchecked")
            KafkaTemplate<String, String> kafka = app.getBean(KafkaTemplate.class);
            IntStream.range(0, 4)
                    .forEach(i -> kafka.send("orders", i % 2, "key", "100").join());

            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                List<JobSnapshot> jobs =
                        app.getBean(RpcResources.class).snapshot().jobs();
                assertThat(jobs).extracting("name").containsExactlyInAnyOrder("kafka invoices", "kafka orders");
                assertThat(jobs).allSatisfy(job -> {
                    assertThat(job.durationMicros().count()).isGreaterThanOrEqualTo(4);
                    assertThat(job.cpuSeconds()).isPositive();
                    assertThat(job.failed()).isZero();
                });
            });
        } finally {
            broker.destroy();
        }
    }
}
