package dev.penstock.benchmarks.micro;

import dev.penstock.benchmarks.workload.Workloads;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.sort.SortKeys;
import dev.penstock.internal.format.InputField;
import java.io.IOException;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Nanoseconds for one row of a block that is put in the order of a key. */
@SuppressWarnings("NullAway.Init")
public class Sorts extends MicroBenchmark {
    private static final int ROWS = 500_000;

    /** A workload, then the columns of the key. */
    @Param({"events event_type user_id ts", "requests host ts", "shuffled order_id", "shuffled customer updated"})
    public String key;

    private Block block;
    private Block keyColumns;
    private List<Type> types;

    @Setup
    public void prepare() throws IOException {
        List<String> words = List.of(key.split(" ", -1));
        Sample sample = new Sample(Workloads.named(words.get(0)), ROWS);
        List<String> names = sample.fields().stream().map(InputField::name).toList();
        List<Integer> indexes = words.stream().skip(1).map(names::indexOf).toList();
        block = sample.decode();
        keyColumns = new Block(indexes.stream().map(block::column).toList(), ROWS);
        types = indexes.stream().map(index -> sample.fields().get(index).type()).toList();
    }

    @Benchmark
    @OperationsPerInvocation(ROWS)
    public Block sort() {
        return block.take(SortKeys.of(keyColumns, types).order());
    }
}
