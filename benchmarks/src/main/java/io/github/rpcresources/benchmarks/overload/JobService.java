package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import io.github.rpcresources.benchmarks.proto.JobsGrpc;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The app's gRPC service. */
final class JobService extends JobsGrpc.JobsImplBase {
    private final Worker worker;
    private final Executor asyncThreads = Executors.newCachedThreadPool();

    JobService(Worker worker) {
        this.worker = worker;
    }

    @Override
    public void critical(Job job, StreamObserver<Job> response) {
        answer(job, response);
    }

    @Override
    public void normal(Job job, StreamObserver<Job> response) {
        answer(job, response);
    }

    @Override
    public void low(Job job, StreamObserver<Job> response) {
        answer(job, response);
    }

    @Override
    public void async(Job job, StreamObserver<Job> response) {
        ignoreCancel(response);
        asyncThreads.execute(() -> answer(job, response));
    }

    @Override
    public StreamObserver<Job> stream(StreamObserver<Job> responses) {
        ignoreCancel(responses);
        return new StreamObserver<>() {
            @Override
            public void onNext(Job job) {
                worker.run(job);
                responses.onNext(job);
            }

            @Override
            public void onError(Throwable cancelled) {}

            @Override
            public void onCompleted() {
                responses.onCompleted();
            }
        };
    }

    private void answer(Job job, StreamObserver<Job> response) {
        worker.run(job);
        response.onNext(job);
        response.onCompleted();
    }

    /** Without a handler, answering a cancelled call may throw. */
    static void ignoreCancel(StreamObserver<Job> response) {
        ((ServerCallStreamObserver<Job>) response).setOnCancelHandler(() -> {});
    }
}
