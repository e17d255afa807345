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
 * So the app is given a copy of each stage. Ending that gives up the wait if there is no slot yet, and otherwise leaves
 * the function to run.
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

    private boolean stopWaitingIf(boolean ended) {
        if (ended && !first.isDone()) {
            first.cancel(false);
        }
        return ended;
    }

    @Override
    public <U> CompletableFuture<U> thenApply(Function<? super T, ? extends U> step) {
        return super.<U>thenApply(step).copy();
    }

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> step) {
        return super.<U>thenApplyAsync(step).copy();
    }

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> step, Executor executor) {
        return super.<U>thenApplyAsync(step, executor).copy();
    }

    @Override
    public CompletableFuture<Void> thenAccept(Consumer<? super T> step) {
        return super.thenAccept(step).copy();
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> step) {
        return super.thenAcceptAsync(step).copy();
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> step, Executor executor) {
        return super.thenAcceptAsync(step, executor).copy();
    }

    @Override
    public CompletableFuture<Void> thenRun(Runnable step) {
        return super.thenRun(step).copy();
    }

    @Override
    public CompletableFuture<Void> thenRunAsync(Runnable step) {
        return super.thenRunAsync(step).copy();
    }

    @Override
    public CompletableFuture<Void> thenRunAsync(Runnable step, Executor executor) {
        return super.thenRunAsync(step, executor).copy();
    }

    @Override
    public <U> CompletableFuture<U> thenCompose(Function<? super T, ? extends CompletionStage<U>> step) {
        return super.<U>thenCompose(step).copy();
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(Function<? super T, ? extends CompletionStage<U>> step) {
        return super.<U>thenComposeAsync(step).copy();
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(
            Function<? super T, ? extends CompletionStage<U>> step, Executor executor) {
        return super.<U>thenComposeAsync(step, executor).copy();
    }

    @Override
    public <U> CompletableFuture<U> handle(BiFunction<? super T, Throwable, ? extends U> step) {
        return super.<U>handle(step).copy();
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> step) {
        return super.<U>handleAsync(step).copy();
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> step, Executor executor) {
        return super.<U>handleAsync(step, executor).copy();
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

    @Override
    public CompletableFuture<T> exceptionally(Function<Throwable, ? extends T> step) {
        return super.exceptionally(step).copy();
    }

    @Override
    public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> step) {
        return super.exceptionallyAsync(step).copy();
    }

    @Override
    public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> step, Executor executor) {
        return super.exceptionallyAsync(step, executor).copy();
    }

    @Override
    public CompletableFuture<T> exceptionallyCompose(Function<Throwable, ? extends CompletionStage<T>> step) {
        return super.exceptionallyCompose(step).copy();
    }

    @Override
    public CompletableFuture<T> exceptionallyComposeAsync(Function<Throwable, ? extends CompletionStage<T>> step) {
        return super.exceptionallyComposeAsync(step).copy();
    }

    @Override
    public CompletableFuture<T> exceptionallyComposeAsync(
            Function<Throwable, ? extends CompletionStage<T>> step, Executor executor) {
        return super.exceptionallyComposeAsync(step, executor).copy();
    }
}
