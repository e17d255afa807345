package io.github.rpcresources.slots.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The future of a slot, or a stage chained to it.
 *
 * <p>A plain stage that is cancelled or timed out never runs its function, which may be the one that closes the slot.
 * So the app is given a copy of a stage that takes the slot, and of any {@code whenComplete}. Ending that leaves the
 * function to run. Other stages are skipped as usual. Ending any stage gives up the wait, if there is no slot yet.
 */
final class SlotStage<T> extends CompletableFuture<T> {
    private final CompletableFuture<?> first;

    /** {@code first} is the slot's own future, or null if this is it. */
    SlotStage(@Nullable CompletableFuture<?> first) {
        this.first = first != null ? first : this;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new SlotStage<>(first);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return stopWaitingIf(super.cancel(mayInterruptIfRunning));
    }

    @Override
    public boolean complete(T value) {
        return stopWaitingIf(super.complete(value));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return stopWaitingIf(super.completeExceptionally(failure));
    }

    private <U> CompletableFuture<U> keptIfGivenTheSlot(CompletableFuture<U> stage) {
        return first == this ? stage.copy() : stage;
    }

    private boolean stopWaitingIf(boolean ended) {
        if (ended && !first.isDone()) {
            first.cancel(false);
        }
        return ended;
    }

    @Override
    public <U> CompletableFuture<U> thenApply(Function<? super T, ? extends U> step) {
        return keptIfGivenTheSlot(super.<U>thenApply(step));
    }

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> step) {
        return keptIfGivenTheSlot(super.<U>thenApplyAsync(step));
    }

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> step, Executor executor) {
        return keptIfGivenTheSlot(super.<U>thenApplyAsync(step, executor));
    }

    @Override
    public CompletableFuture<Void> thenAccept(Consumer<? super T> step) {
        return keptIfGivenTheSlot(super.thenAccept(step));
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> step) {
        return keptIfGivenTheSlot(super.thenAcceptAsync(step));
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> step, Executor executor) {
        return keptIfGivenTheSlot(super.thenAcceptAsync(step, executor));
    }

    @Override
    public CompletableFuture<Void> thenRun(Runnable step) {
        return keptIfGivenTheSlot(super.thenRun(step));
    }

    @Override
    public CompletableFuture<Void> thenRunAsync(Runnable step) {
        return keptIfGivenTheSlot(super.thenRunAsync(step));
    }

    @Override
    public CompletableFuture<Void> thenRunAsync(Runnable step, Executor executor) {
        return keptIfGivenTheSlot(super.thenRunAsync(step, executor));
    }

    @Override
    public <U> CompletableFuture<U> thenCompose(Function<? super T, ? extends CompletionStage<U>> step) {
        return keptIfGivenTheSlot(super.<U>thenCompose(step));
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(Function<? super T, ? extends CompletionStage<U>> step) {
        return keptIfGivenTheSlot(super.<U>thenComposeAsync(step));
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(
            Function<? super T, ? extends CompletionStage<U>> step, Executor executor) {
        return keptIfGivenTheSlot(super.<U>thenComposeAsync(step, executor));
    }

    @Override
    public <U> CompletableFuture<U> handle(BiFunction<? super T, Throwable, ? extends U> step) {
        return keptIfGivenTheSlot(super.<U>handle(step));
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> step) {
        return keptIfGivenTheSlot(super.<U>handleAsync(step));
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> step, Executor executor) {
        return keptIfGivenTheSlot(super.<U>handleAsync(step, executor));
    }

    @Override
    public CompletableFuture<T> whenComplete(BiConsumer<? super T, ? super Throwable> step) {
        return super.whenComplete(step).copy();
    }

    @Override
    public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> step) {
        return super.whenCompleteAsync(step).copy();
    }

    @Override
    public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> step, Executor executor) {
        return super.whenCompleteAsync(step, executor).copy();
    }
}
