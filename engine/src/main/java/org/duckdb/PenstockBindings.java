package org.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The part of DuckDB's C API that Penstock's kernels need: scalar functions over whole vectors of any type. The driver
 * binds that API, but its public functions take one value at a time, and no lists, structs, blobs or UUIDs.
 *
 * <p>This class lies in the driver's package because native code calls only a subclass of a package-private class, which
 * reflection cannot provide. A driver that changes these bindings fails the compilation.
 */
public final class PenstockBindings {
    private PenstockBindings() {}

    /** A vector in flat layout. It and its buffers are valid only during the call that it was given to. */
    public static final class Vector {
        private final ByteBuffer vector;

        private Vector(ByteBuffer vector) {
            this.vector = vector;
        }

        public ByteBuffer data(long sizeBytes) {
            return DuckDBBindings.duckdb_vector_get_data(vector, sizeBytes).order(ByteOrder.LITTLE_ENDIAN);
        }

        /** A bit for each row, which is clear if the row is NULL. A vector without NULLs need not have these bits. */
        public Optional<ByteBuffer> validity(int rowCount) {
            return Optional.ofNullable(DuckDBBindings.duckdb_vector_get_validity(vector, rowCount));
        }

        public void addValidity() {
            DuckDBBindings.duckdb_vector_ensure_validity_writable(vector);
        }

        /** Copies the bytes to memory that lives as long as the vector. */
        public void setString(int row, byte[] bytes) {
            DuckDBBindings.duckdb_vector_assign_string_element_len(vector, row, bytes);
        }

        public Vector structChild(int index) {
            return new Vector(DuckDBBindings.duckdb_struct_vector_get_child(vector, index));
        }

        /** The elements of all the lists. */
        public Vector listChild() {
            return new Vector(DuckDBBindings.duckdb_list_vector_get_child(vector));
        }

        public int listChildSize() {
            return Math.toIntExact(DuckDBBindings.duckdb_list_vector_get_size(vector));
        }

        /** The child's buffers may move. */
        public void resizeListChild(int size) {
            if (DuckDBBindings.duckdb_list_vector_reserve(vector, size) != 0
                    || DuckDBBindings.duckdb_list_vector_set_size(vector, size) != 0) {
                throw new OutOfMemoryError("DuckDB has no room for " + size + " elements of lists");
            }
        }
    }

    /** The arguments of a function for some rows, and the vector for its results. */
    public static final class Chunk {
        private final ByteBuffer input;
        private final ByteBuffer output;

        private Chunk(ByteBuffer input, ByteBuffer output) {
            this.input = input;
            this.output = output;
        }

        public int rowCount() {
            return (int) DuckDBBindings.duckdb_data_chunk_get_size(input);
        }

        public Vector argument(int index) {
            return new Vector(DuckDBBindings.duckdb_data_chunk_get_vector(input, index));
        }

        public Vector result() {
            return new Vector(output);
        }
    }

    /** One of DuckDB's types. A method that is given one frees it. */
    public static final class LogicalType {
        private final ByteBuffer type;

        private LogicalType(ByteBuffer type) {
            this.type = type;
        }

        /** A type without parameters, by its name in SQL. */
        public static LogicalType named(String name) {
            return new LogicalType(DuckDBBindings.duckdb_create_logical_type(
                    DuckDBBindings.CAPIType.valueOf("DUCKDB_TYPE_" + name).typeId));
        }

        public static LogicalType decimal(int precision, int scale) {
            return new LogicalType(DuckDBBindings.duckdb_create_decimal_type(precision, scale));
        }

        public static LogicalType list(LogicalType element) {
            ByteBuffer list = DuckDBBindings.duckdb_create_list_type(element.type);
            element.free();
            return new LogicalType(list);
        }

        public static LogicalType struct(List<String> names, List<LogicalType> elements) {
            ByteBuffer struct = DuckDBBindings.duckdb_create_struct_type(
                    elements.stream().map(element -> element.type).toArray(ByteBuffer[]::new),
                    names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new));
            elements.forEach(LogicalType::free);
            return new LogicalType(struct);
        }

        private void free() {
            DuckDBBindings.duckdb_destroy_logical_type(type);
        }
    }

    /** The name under which the driver's native library is loaded. */
    public static String libraryName() {
        return DuckDBNative.nativeLibName();
    }

    /**
     * Registers a function that takes any number of arguments of any types, and is called for NULLs too. What the body
     * throws fails the statement, with the stack trace as the error's text.
     *
     * @param setUp is given the function's handle before it is registered, for calls that the driver does not bind
     */
    public static void registerFunction(
            DuckDBConnection connection,
            String name,
            LogicalType result,
            boolean isVolatile,
            Consumer<ByteBuffer> setUp,
            Consumer<Chunk> body)
            throws SQLException {
        ByteBuffer function = DuckDBBindings.duckdb_create_scalar_function();
        LogicalType any = LogicalType.named("ANY");
        connection.connRefLock.lock();
        try {
            connection.checkOpen();
            DuckDBBindings.duckdb_scalar_function_set_name(function, name.getBytes(UTF_8));
            DuckDBBindings.duckdb_scalar_function_set_varargs(function, any.type);
            DuckDBBindings.duckdb_scalar_function_set_return_type(function, result.type);
            DuckDBBindings.duckdb_scalar_function_set_special_handling(function);
            if (isVolatile) {
                DuckDBBindings.duckdb_scalar_function_set_volatile(function);
            }
            DuckDBBindings.duckdb_scalar_function_set_extra_info(function, new Callback(body));
            DuckDBBindings.duckdb_scalar_function_set_function(function);
            setUp.accept(function);
            if (DuckDBBindings.duckdb_register_scalar_function(connection.connRef, function) != 0) {
                throw new SQLException("DuckDB refused to register the function " + name);
            }
        } finally {
            connection.connRefLock.unlock();
            any.free();
            result.free();
            DuckDBBindings.duckdb_destroy_scalar_function(function);
        }
    }

    private static final class Callback extends DuckDBScalarFunctionWrapper {
        private final Consumer<Chunk> body;

        Callback(Consumer<Chunk> body) {
            super(null);
            this.body = body;
        }

        @Override
        public void execute(ByteBuffer info, ByteBuffer input, ByteBuffer output) {
            try {
                body.accept(new Chunk(input, output));
            } catch (RuntimeException | Error e) {
                DuckDBBindings.duckdb_scalar_function_set_error(
                        info, JdbcUtils.collectStackTrace(e).getBytes(UTF_8));
            }
        }
    }
}
