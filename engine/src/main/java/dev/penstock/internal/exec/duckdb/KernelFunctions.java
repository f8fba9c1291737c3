package dev.penstock.internal.exec.duckdb;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.compute.BatchSize;
import dev.penstock.internal.exec.compute.StateMemory;
import dev.penstock.internal.sql.plan.KernelCalls;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBConnection;
import org.duckdb.PenstockBindings;
import org.duckdb.PenstockBindings.Chunk;

/**
 * Lets SQL call kernels. DuckDB knows one function for each type of result, whose first argument says which kernel is
 * meant, so a kernel can be any closure and lives only as long as its statement. A call's constants stay in Java, and are
 * not among the arguments.
 */
final class KernelFunctions {
    private record Use(KernelCall call, List<Type> argumentTypes, BatchSize batchSize) {}

    private record Signature(String resultType, boolean hasSideEffects) {}

    private final DuckDBConnection connection;
    private final StateMemory stateMemory = new StateMemory(MemoryBudget.AGGREGATE_STATES.bytes());
    /** The name of the function for each of DuckDB's types, with side effects and without. */
    private final Map<Signature, String> functions = new HashMap<>();

    private final Map<Long, Use> inUse = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();

    KernelFunctions(DuckDBConnection connection) {
        this.connection = connection;
    }

    StateMemory stateMemory() {
        return stateMemory;
    }

    long acquire(KernelCall call) {
        long id = ids.incrementAndGet();
        List<Type> types = call.operands().stream()
                .filter(operand -> !(operand instanceof Constant))
                .map(Term::type)
                .toList();
        inUse.put(id, new Use(call, types, new BatchSize()));
        return id;
    }

    void release(long id) {
        inUse.remove(id);
    }

    /** The name of the function that runs a call. Its arguments must have exactly the types of the call's operands. */
    synchronized String functionFor(KernelCall call) {
        boolean hasSideEffects = call.kernel().hasSideEffects();
        return functions.computeIfAbsent(new Signature(SqlTypes.of(call.type()), hasSideEffects), unused -> {
            String name = "kernel" + functions.size();
            try {
                PenstockBindings.registerFunction(
                        connection, name, NativeLayout.logicalType(call.type()), hasSideEffects, this::apply);
            } catch (SQLException e) {
                throw DuckDbErrors.translate(e);
            }
            return name;
        });
    }

    private void apply(Chunk chunk) {
        int rowCount = chunk.rowCount();
        if (rowCount == 0) {
            return;
        }
        Use use = requireNonNull(inUse.get(chunk.argument(0).data(Long.BYTES).getLong(0)));
        try {
            for (int first = 0; first < rowCount; ) {
                int end = Math.min(rowCount, first + use.batchSize().rows());
                compute(use, chunk, first, end);
                first = end;
            }
        } catch (PenstockException e) {
            throw new IllegalArgumentException(DuckDbErrors.marked(e), e);
        }
    }

    private static void compute(Use use, Chunk chunk, int first, int end) {
        int[] rows = ascending(first, end);
        List<Column> arguments = new ArrayList<>();
        long bytes = 0;
        for (Type type : use.argumentTypes()) {
            Column argument = NativeVectorReader.read(type, chunk.argument(arguments.size() + 1), end, rows);
            arguments.add(argument);
            bytes += argument.sizeBytes();
        }
        Column result = KernelCalls.compute(use.call(), arguments, rows.length);
        NativeVectorWriter.write(use.call().type(), result, chunk.result(), first);
        use.batchSize().observe(rows.length, bytes + result.sizeBytes());
    }

    /** The loop has a method of its own, or the JIT would take its caller for hot, and spend seconds on inlining into that. */
    private static int[] ascending(int first, int end) {
        int[] rows = new int[end - first];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = first + i;
        }
        return rows;
    }
}
