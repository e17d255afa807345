package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import io.github.rpcresources.benchmarks.proto.JobsGrpc;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.grpc.client.GrpcChannelFactory;

/**
 * Passes each job on to one and the same method of the back service, and its answer or refusal back. Netflix's limiter
 * has no way to send a priority on, so for it this service sets the header by hand.
 */
final class FrontService extends JobsGrpc.JobsImplBase {
    private final JobsGrpc.JobsStub back;
    private final JobsGrpc.JobsStub backForCritical;

    FrontService(
            GrpcChannelFactory channels,
            @Value("${benchmark.back-port}") int backPort,
            @Value("${benchmark.contender}") Contender contender) {
        Metadata critical = new Metadata();
        critical.put(Setup.PRIORITY, Setup.CRITICAL);
        this.back = JobsGrpc.newStub(channels.createChannel("127.0.0.1:" + backPort));
        this.backForCritical = contender == Contender.NETFLIX
                ? back.withInterceptors(MetadataUtils.newAttachHeadersInterceptor(critical))
                : back;
    }

    @Override
    public void critical(Job job, StreamObserver<Job> response) {
        passOn(backForCritical, job, response);
    }

    @Override
    public void low(Job job, StreamObserver<Job> response) {
        passOn(back, job, response);
    }

    private static void passOn(JobsGrpc.JobsStub stub, Job job, StreamObserver<Job> response) {
        JobService.ignoreCancel(response);
        stub.normal(job, response);
    }
}
