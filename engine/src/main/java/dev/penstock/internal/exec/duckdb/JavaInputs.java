package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.file.PinnedFiles;
import dev.penstock.internal.exec.compute.JavaAggregation;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** What one statement takes from Java: its blocks, feeds, kernels, aggregate states and pinned files. Close it after the statement's connection. */
final class JavaInputs implements AutoCloseable {
    private final DuckDBConnection connection;
    private final BufferAllocator allocator;
    private final KernelFunctions kernels;
    private final List<ArrowArrayStream> streams = new ArrayList<>();
    private final List<Long> kernelIds = new ArrayList<>();
    private final List<BlockSource> feeds = new ArrayList<>();
    private final List<JavaAggregation> aggregations = new ArrayList<>();
    private final PinnedFiles files = new PinnedFiles();
    private volatile @Nullable RuntimeException failure;

    JavaInputs(DuckDBConnection connection, BufferAllocator allocator, KernelFunctions kernels) {
        this.connection = connection;
        this.allocator = allocator;
        this.kernels = kernels;
    }

    PinnedFiles files() {
        return files;
    }

    /** Returns the name of a view that can be scanned once. */
    String register(BlockScan scan) {
        return register(new ArrowBlockStream(allocator, scan.variables(), scan.block(), Optional::empty));
    }

    String register(Relation.StreamScan scan) {
        BlockSource feed = scan.opener().get();
        feeds.add(feed);
        return register(new ArrowBlockStream(allocator, scan.variables(), new Block(List.of(), 0), () -> next(feed)));
    }

    /** DuckDB calls this from its own threads, even after a failure, and passes on only the text of an exception. */
    private Optional<Block> next(BlockSource feed) {
        synchronized (feed) {
            requireNoFailure();
            try {
                return feed.next();
            } catch (RuntimeException e) {
                failure = e;
                throw e;
            } catch (OutOfMemoryError e) {
                RuntimeException translated = new PenstockException(
                        MEMORY_LIMIT_EXCEEDED,
                        "The rows that the query reads do not fit in the JVM's heap. Raise -Xmx",
                        e);
                failure = translated;
                throw translated;
            }
        }
    }

    /** Throws what a feed threw, if one did. */
    void requireNoFailure() {
        RuntimeException thrown = failure;
        if (thrown != null) {
            throw thrown;
        }
    }

    private String register(ArrowBlockStream blocks) {
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
        streams.add(stream);
        Data.exportArrayStream(allocator, blocks, stream);
        String name = "block" + streams.size();
        connection.registerArrowStream(name, stream);
        return name;
    }

    JavaAggregation register(Relation.Aggregate aggregate) {
        JavaAggregation aggregation = new JavaAggregation(aggregate, kernels.stateMemory());
        aggregations.add(aggregation);
        return aggregation;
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
        files.close();
        kernelIds.forEach(kernels::release);
        aggregations.forEach(JavaAggregation::close);
        for (ArrowArrayStream stream : streams) {
            if (stream.snapshot().release != 0) {
                stream.release();
            }
            stream.close();
        }
        for (BlockSource feed : feeds) {
            synchronized (feed) {
                feed.close();
            }
        }
    }
}
