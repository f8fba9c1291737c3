package dev.penstock.benchmarks.micro;

import dev.penstock.benchmarks.workload.Workloads;
import dev.penstock.internal.base.column.Block;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Nanoseconds for one message of each workload. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(
        value = 1,
        jvmArgs = {"-XX:+UseParallelGC", "-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init")
public class Decoders {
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
