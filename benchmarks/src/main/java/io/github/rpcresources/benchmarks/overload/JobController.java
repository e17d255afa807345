package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The app's HTTP routes, which differ in how the server is told to treat them. */
@RestController
final class JobController {
    private final Worker worker;

    JobController(Worker worker) {
        this.worker = worker;
    }

    @GetMapping({"/job", "/critical-job"})
    String job(@RequestParam("cpuMicros") int cpuMicros) {
        worker.run(Job.newBuilder().setCpuMicros(cpuMicros).build());
        return "done";
    }
}
