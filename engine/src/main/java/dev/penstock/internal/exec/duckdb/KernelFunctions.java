package dev.penstock.internal.exec.duckdb;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * Lets SQL call kernels. DuckDB knows one function for each signature, whose first argument says which kernel is meant,
 * so a kernel can be any closure and lives only as long as its statement.
 */
final class KernelFunctions {
    private final Connection connection;
    private final Set<String> registeredFunctions = new HashSet<>();
    private final Map<Long, KernelCall> inUse = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();

    KernelFunctions(Connection connection) {
        this.connection = connection;
    }

    long acquire(KernelCall call) {
        long id = ids.incrementAndGet();
        inUse.put(id, call);
        return id;
    }

    void release(long id) {
        inUse.remove(id);
    }

    /** The name of the function for a call. Its constants stay in Java, and are not among the arguments. */
    synchronized String functionFor(KernelCall call) {
        List<DuckDBColumnType> parameters = new ArrayList<>(List.of(DuckDBColumnType.BIGINT));
        call.operands().stream()
                .filter(operand -> !(operand instanceof Constant))
                .forEach(operand -> parameters.add(KernelValueEncoding.of(operand.type())));
        DuckDBColumnType result = KernelValueEncoding.of(call.type());
        String name = "kernel_" + result
                + parameters.stream().map(parameter -> "_" + parameter).collect(joining());
        if (!registeredFunctions.contains(name)) {
            try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
                builder.withName(name)
                        .withParameters(parameters.toArray(DuckDBColumnType[]::new))
                        .withReturnType(result)
                        .withVectorizedFunction(this::apply)
                        .register(connection);
            } catch (SQLException e) {
                throw DuckDbErrors.translate(e);
            }
            registeredFunctions.add(name);
        }
        return name;
    }

    private void apply(DuckDBDataChunkReader input, DuckDBWritableVector output) {
        if (input.rowCount() == 0) {
            return;
        }
        KernelCall call = requireNonNull(inUse.get(input.vector(0).getLong(0)));
        List<Term> operands = call.operands();
        Object[] arguments = new Object[operands.size()];
        try {
            for (int row = 0; row < input.rowCount(); row++) {
                write(
                        output,
                        row,
                        call.type(),
                        readRow(input, row, operands, arguments) ? call.kernel().compute(arguments) : null);
            }
        } catch (PenstockException e) {
            throw new IllegalArgumentException(Terms.ERROR_MARK + e.errorCode() + ":" + e.getMessage(), e);
        }
    }

    /** Returns false if an argument is NULL. */
    private static boolean readRow(DuckDBDataChunkReader input, int row, List<Term> operands, Object[] arguments) {
        int vector = 1;
        for (int i = 0; i < arguments.length; i++) {
            Term operand = operands.get(i);
            Object value = operand instanceof Constant constant
                    ? constant.value()
                    : read(input.vector(vector++), row, operand.type());
            if (value == null) {
                return false;
            }
            arguments[i] = value;
        }
        return true;
    }

    private static @Nullable Object read(DuckDBReadableVector vector, int row, Type type) {
        if (vector.isNull(row)) {
            return null;
        }
        return switch (vector.getType()) {
            case BIGINT -> (Object) vector.getLong(row);
            case UBIGINT -> (Object) vector.getUint64(row).longValue();
            case DOUBLE -> (Object) vector.getDouble(row);
            default -> KernelValueEncoding.fromText(type, vector.getString(row));
        };
    }

    private static void write(DuckDBWritableVector vector, int row, Type type, @Nullable Object value) {
        if (value == null) {
            vector.setNull(row);
            return;
        }
        switch (vector.getType()) {
            case BIGINT -> vector.setLong(row, (Long) value);
            case UBIGINT -> vector.setUint64(row, UINT64.numberOf((Long) value));
            case DOUBLE -> vector.setDouble(row, (Double) value);
            default -> vector.setString(row, KernelValueEncoding.toText(type, value));
        }
    }
}
