package io.github.rpcresources.internal;

import io.github.rpcresources.executor.internal.GroupSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that a running engine cannot take anew, by their names under {@code rpc-resources}. */
final class StartupOnlySettings {
    private record Setting(String name, Function<EngineSettings, @Nullable Object> value) {}

    private static final List<Setting> ALL = List.of(
            new Setting("cpu.enabled", settings -> settings.cpu().enabled()),
            new Setting("cpu.sample-interval", settings -> settings.cpu().sampleInterval()),
            new Setting("cpu.caller-header", settings -> settings.cpu().callerHeader()),
            new Setting("cpu.follow-async", settings -> settings.cpu().followAsync()),
            new Setting("executor.threads", settings -> settings.executor().threads()),
            new Setting(
                    "executor.queue-capacity", settings -> settings.executor().queueCapacity()),
            new Setting("executor.target-cpu", settings -> settings.executor().targetCpu()),
            new Setting(
                    "executor.heap-threshold", settings -> settings.executor().heapThreshold()),
            new Setting(
                    "the executor's task decorator",
                    settings -> settings.executor().taskDecorator()));

    private StartupOnlySettings() {}

    /** Throws {@link IllegalArgumentException}, naming every difference that takes a restart. */
    static void checkUnchanged(EngineSettings running, EngineSettings wanted) {
        List<String> changes = new ArrayList<>();
        for (Setting setting : ALL) {
            if (!Objects.equals(setting.value.apply(running), setting.value.apply(wanted))) {
                changes.add("change " + setting.name);
            }
        }
        groupsOnlyIn(wanted, running).forEach(name -> changes.add("add executor.groups." + name));
        groupsOnlyIn(running, wanted).forEach(name -> changes.add("remove executor.groups." + name));
        if (!changes.isEmpty()) {
            throw new IllegalArgumentException(
                    "It takes a restart to " + String.join(", and to ", changes) + ". Nothing was changed");
        }
    }

    private static Stream<String> groupsOnlyIn(EngineSettings these, EngineSettings others) {
        return these.executor().groups().stream()
                .map(GroupSettings::name)
                .filter(name -> others.executor().group(name).isEmpty());
    }
}
