package io.github.rpcresources.benchmarks.harness;

import java.util.function.Predicate;

/** A group of benchmarks that prints its own results. */
public interface Suite {
    /** Runs the rows whose titles are wanted. A row that fails the check of its own result throws. */
    void run(Predicate<String> wanted) throws Exception;
}
