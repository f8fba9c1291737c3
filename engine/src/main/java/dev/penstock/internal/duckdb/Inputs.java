package dev.penstock.internal.duckdb;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.plan.Relation.BlockScan;
import dev.penstock.internal.plan.Term.KernelCall;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.duckdb.DuckDBConnection;

/** What one statement takes from Java: its blocks and its kernels. Close it after the statement's connection. */
final class Inputs implements AutoCloseable {
    private final DuckDBConnection connection;
    private final BufferAllocator allocator;
    private final Kernels kernels;
    private final List<ArrowArrayStream> streams = new ArrayList<>();
    private final List<Long> kernelIds = new ArrayList<>();

    Inputs(DuckDBConnection connection, BufferAllocator allocator, Kernels kernels) {
        this.connection = connection;
        this.allocator = allocator;
        this.kernels = kernels;
    }

    /** Returns the name of a view that can be scanned once. */
    String register(BlockScan scan) {
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
        streams.add(stream);
        Data.exportArrayStream(allocator, new BlockStream(allocator, scan), stream);
        String name = "block" + streams.size();
        connection.registerArrowStream(name, stream);
        return name;
    }

    /** Returns SQL that calls the kernel. */
    String callKernel(KernelCall call, List<String> arguments) {
        long id = kernels.acquire(call);
        kernelIds.add(id);
        return kernels.functionFor(call) + "(CAST(" + id + " AS BIGINT)"
                + arguments.stream().map(argument -> ", " + argument).collect(joining()) + ")";
    }

    @Override
    public void close() {
        kernelIds.forEach(kernels::release);
        for (ArrowArrayStream stream : streams) {
            if (stream.snapshot().release != 0) {
                stream.release();
            }
            stream.close();
        }
    }
}
