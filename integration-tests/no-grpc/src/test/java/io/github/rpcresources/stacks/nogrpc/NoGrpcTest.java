package io.github.rpcresources.stacks.nogrpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.WriteBatch;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class NoGrpcTest {
    @EnableAutoConfiguration
    static class App {}

    @Test
    void scopesPoolsAndGroupsWorkAndShowOverJmx(CapturedOutput log) throws Exception {
        assertThat(ClassLoader.getSystemResource("io/grpc/Status.class")).isNull();
        try (var app = SpringApplication.run(
                App.class,
                "--spring.jmx.enabled=true",
                "--management.endpoints.jmx.exposure.include=rpcresources",
                "--rpc-resources.executor.groups.chores.cpu-limit=0.5",
                "--rpc-resources.batching.enabled=true")) {
            RpcResources resources = app.getBean(RpcResources.class);

            app.getBean("chores", TaskGroup.class)
                    .submit(() -> {
                        try (CpuScope scope = resources.cpu().open("reindex");
                                Slot slot = resources.slots().pool("db", 1).acquire(Priority.HIGH);
                                WriteBatch batch = WriteBatch.open()) {
                            return "done";
                        }
                    })
                    .get();

            Object all = ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("org.springframework.boot:type=Endpoint,name=Rpcresources"),
                            "all",
                            new Object[0],
                            new String[0]);
            assertThat(all.toString()).contains("name=reindex", "name=db", "name=chores");
            assertThat(all).asInstanceOf(MAP).extractingByKey("batching", MAP).containsEntry("state", "unsupported");
            assertThat(app.getBean(MeterRegistry.class)
                            .get("rpc.resources.slots.arrivals")
                            .tag("pool", "db")
                            .functionCounter()
                            .count())
                    .isOne();
            assertThat(log).contains("grpc-java is missing");
        }
    }
}
