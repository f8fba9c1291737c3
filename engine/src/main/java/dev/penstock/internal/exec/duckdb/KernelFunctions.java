package dev.penstock.internal.exec.duckdb;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.compute.AggregateStateMemory;
import dev.penstock.internal.exec.compute.GroupingKernel;
import dev.penstock.internal.exec.compute.KernelBatchSize;
import dev.penstock.internal.exec.duckdb.vector.DuckDbTypes;
import dev.penstock.internal.exec.duckdb.vector.DuckDbVectorLayout;
import dev.penstock.internal.exec.duckdb.vector.DuckDbVectorReader;
import dev.penstock.internal.exec.duckdb.vector.DuckDbVectorWriter;
import dev.penstock.internal.exec.duckdb.vector.StringVectorDictionary;
import dev.penstock.internal.sql.plan.KernelRunner;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;
import org.duckdb.PenstockBindings;
import org.duckdb.PenstockBindings.Chunk;
import org.duckdb.PenstockBindings.Vector;

/**
 * Lets SQL call kernels. DuckDB knows one function for each type of result, whose first argument says which kernel is
 * meant, so a kernel can be any closure and lives only as long as its statement. A call's constants stay in Java, and are
 * not among the arguments. A kernel of one string is computed once for each of its {@link StringVectorDictionary}.
 */
final class KernelFunctions {
    /** @param operands for each argument that DuckDB passes, its index among the call's operands */
    private record Use(KernelCall call, List<Integer> operands, KernelBatchSize batchSize) {
        int argumentCount() {
            return operands.size();
        }

        Type type(int argument) {
            return call.operands().get(operands.get(argument)).type();
        }
    }

    private record Signature(String resultType, boolean hasSideEffects) {}

    private final DuckDBConnection connection;
    private final AggregateStateMemory stateMemory = new AggregateStateMemory(MemoryBudget.AGGREGATE_STATES.bytes());
    /** The name of the function for each of DuckDB's types, with side effects and without. */
    private final Map<Signature, String> functions = new HashMap<>();

    private final Map<Long, Use> inUse = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();

    KernelFunctions(DuckDBConnection connection) {
        this.connection = connection;
    }

    AggregateStateMemory stateMemory() {
        return stateMemory;
    }

    long acquire(KernelCall call) {
        long id = ids.incrementAndGet();
        List<Integer> operands = IntStream.range(0, call.operands().size())
                .filter(i -> !(call.operands().get(i) instanceof Constant))
                .boxed()
                .toList();
        inUse.put(id, new Use(call, operands, new KernelBatchSize()));
        return id;
    }

    void release(long id) {
        inUse.remove(id);
    }

    /** The name of the function that runs a call. Its arguments must have exactly the types of the call's operands. */
    synchronized String functionFor(KernelCall call) {
        boolean hasSideEffects = call.kernel().hasSideEffects();
        return functions.computeIfAbsent(new Signature(DuckDbTypes.of(call.type()), hasSideEffects), unused -> {
            String name = "kernel" + functions.size();
            try {
                PenstockBindings.registerFunction(
                        connection,
                        name,
                        DuckDbVectorLayout.logicalType(call.type()),
                        hasSideEffects,
                        DuckDbThreadAttachment::addTo,
                        this::apply);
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
        KernelCall call = use.call();
        Optional<StringVectorDictionary> repeated =
                use.argumentCount() == 1 && !call.kernel().hasSideEffects()
                        ? StringVectorDictionary.find(use.type(0), chunk.argument(1), first, end)
                        : Optional.empty();
        List<Column> arguments = new ArrayList<>();
        Column result;
        if (repeated.isPresent()) {
            Column dictionary = repeated.get().dictionary();
            Column results = KernelRunner.compute(call, List.of(dictionary), dictionary.size());
            result = results.take(repeated.get().codes());
        } else {
            result = KernelRunner.compute(read(use, chunk, first, end, arguments), arguments, end - first);
        }
        DuckDbVectorWriter.write(call.type(), result, chunk.result(), first);
        use.batchSize()
                .observe(
                        end - first,
                        arguments.stream().mapToLong(Column::sizeBytes).sum() + result.sizeBytes());
    }

    /** Adds the arguments to the list, and returns the call that takes them in that form. */
    private static KernelCall read(Use use, Chunk chunk, int first, int end, List<Column> arguments) {
        KernelCall call = use.call();
        int[] rows = ascending(first, end);
        Map<Integer, Column> dictionaries = new HashMap<>();
        for (int i = 0; i < use.argumentCount(); i++) {
            int operand = use.operands().get(i);
            Vector vector = chunk.argument(i + 1);
            Optional<StringVectorDictionary> repeated =
                    call.kernel() instanceof GroupingKernel grouping && grouping.isKey(operand)
                            ? StringVectorDictionary.find(use.type(i), vector, first, end)
                            : Optional.empty();
            repeated.ifPresent(strings -> dictionaries.put(operand, strings.dictionary()));
            arguments.add(
                    repeated.isPresent()
                            ? repeated.get().codeColumn()
                            : DuckDbVectorReader.read(use.type(i), vector, end, rows));
        }
        return call.kernel() instanceof GroupingKernel grouping
                ? new KernelCall(call.type(), call.operands(), grouping.withDictionaries(dictionaries))
                : call;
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
