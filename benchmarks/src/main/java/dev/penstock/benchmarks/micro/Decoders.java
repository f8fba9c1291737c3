package dev.penstock.benchmarks.micro;

import dev.penstock.benchmarks.workload.Workloads;
import dev.penstock.internal.base.column.Block;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Nanoseconds for one message of each workload. */
@SuppressWarnings("NullAway.Init")
public class Decoders extends MicroBenchmark {
    private static final int MESSAGES = 100_000;

    @Param({"events", "requests", "avro", "extract", "shuffled"})
    public String workload;

    private Sample sample;

    @Setup
    public void prepare() throws IOException {
        sample = new Sample(Workloads.named(workload), MESSAGES);
    }

    @Benchmark
    @OperationsPerInvocation(MESSAGES)
    public Block decode() {
        return sample.decode();
    }
}
