package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import java.time.Duration;
import org.springframework.util.unit.DataSize;

/** The keys inside entries, for an IDE to complete. It is made from the keys: docs/contributing.md says how. */
public final class EntryTypes {
    private EntryTypes() {}

    /**
     * One entry under {@code methods}.
     *
     * @param match "shop.v1.Cart/Checkout", or "shop.v1.Cart/*" for all of a service. Required.
     * @param priority Order in the slot queue, so it needs a limit to have any effect.
     * @param limit Most slots that the matched methods hold together, inside the server's limit. At least 1.
     * @param slot "none" takes no slot. "until-closed" holds it until the handler closes the call.
     * @param timeout The longest deadline that a call gets. Past it the call ends in "DEADLINE_EXCEEDED". From 1ms to 30d.
     * @param maxCpu Most CPU for one call, with the work that it hands on. Past it the call ends in "RESOURCE_EXHAUSTED". From 1ms to 30d.
     * @param onCancel With "checkpoint", "Tasks.checkpoint()" throws in the handler and the tasks of a cancelled or stopped call. With "continue" it never does. Unset, it depends on the budgets.
     * @param batching Switches the batching of streams on or off for the matched methods. If unset: as "batching.enabled".
     */
    public record Method(
            String match,
            Priority priority,
            Integer limit,
            SlotMode slot,
            Duration timeout,
            Duration maxCpu,
            OnCancel onCancel,
            Boolean batching) {}

    /**
     * One entry under {@code callers}.
     *
     * @param match A caller's whole name, or "other" for the rest. Required.
     * @param weight The caller's fair share, relative to other callers' weights. From 0.01 to 1000.
     * @param cpuLimit Most CPU that the caller may use, even while there is room.
     * @param callsPerSecond Most calls that the caller may make. Each message of a stream that it sends counts as one. At least 0.001. If unset: unlimited.
     */
    public record Caller(String match, Double weight, CpuLimit cpuLimit, Double callsPerSecond) {}

    /**
     * One entry under {@code routes}.
     *
     * @param match "GET /reports/**", or "/orders/{id}" for every HTTP method. Required.
     * @param priority Order in the slot queue.
     * @param limit Most slots that the matched requests hold together, inside the server's limit. At least 1.
     * @param slot "none" exempts the requests. "until-closed" keeps their slots while a response streams.
     */
    public record Route(String match, Priority priority, Integer limit, SlotMode slot) {}

    /**
     * One entry under {@code executor.groups}.
     *
     * @param priority Priority of the group's tasks. They send it on only if it is set.
     * @param cpuLimit CPU for the group: cores ("0.5", "500m") or a share ("25%").
     * @param memoryLimit Most memory that running tasks may reserve together. At least 1B. If unset: unlimited.
     * @param taskMemory Reservation of a task that declares none, as with "@Async".
     * @param allocationPerSecond Most memory that the group may allocate each second. At least 1B. If unset: unlimited.
     * @param maxConcurrency Most tasks under way at once. At least 1. If unset: unlimited.
     * @param giveWay Back off when RPCs need the CPU. If unset: if low or background.
     */
    public record Group(
            Priority priority,
            CpuLimit cpuLimit,
            DataSize memoryLimit,
            DataSize taskMemory,
            DataSize allocationPerSecond,
            Integer maxConcurrency,
            Boolean giveWay) {}
}
