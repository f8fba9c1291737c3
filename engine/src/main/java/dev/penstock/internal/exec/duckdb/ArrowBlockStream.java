package dev.penstock.internal.exec.duckdb;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.exec.duckdb.vector.ArrowFields;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Serves blocks to DuckDB as Arrow batches, copied one at a time as DuckDB asks for them. */
final class ArrowBlockStream extends ArrowReader {
    private static final int BATCH_ROWS = 122_880;

    private final List<Variable> variables;
    private final Supplier<Optional<Block>> following;
    private final List<ArrowFieldNode> nodes = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();
    private Block block;
    private int nextRow;

    ArrowBlockStream(
            BufferAllocator allocator, List<Variable> variables, Block first, Supplier<Optional<Block>> following) {
        super(allocator);
        this.variables = variables;
        this.block = first;
        this.following = following;
    }

    @Override
    protected Schema readSchema() {
        return new Schema(variables.stream()
                .map(variable -> ArrowFields.of(TermSqlWriter.name(variable), variable.type()))
                .toList());
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        prepareLoadNextBatch();
        while (nextRow == block.rowCount()) {
            Optional<Block> next = following.get();
            if (next.isEmpty()) {
                return false;
            }
            block = next.get();
            nextRow = 0;
        }
        int from = nextRow;
        nextRow = Math.min(block.rowCount(), from + BATCH_ROWS);
        try {
            for (int i = 0; i < variables.size(); i++) {
                add(variables.get(i).type(), block.column(i), from, nextRow);
            }
            loadRecordBatch(new ArrowRecordBatch(nextRow - from, nodes, buffers));
        } finally {
            buffers.forEach(ArrowBuf::close);
            buffers.clear();
            nodes.clear();
        }
        return true;
    }

    private void add(Type wrapped, Column column, int from, int to) {
        Type type = wrapped.storageType() instanceof MapType map ? map.entries() : wrapped.storageType();
        Column values = column;
        if (column instanceof NullableColumn nullable) {
            nodes.add(new ArrowFieldNode(
                    to - from,
                    IntStream.range(from, to).filter(nullable::isNull).count()));
            addBits(row -> !nullable.isNull(row), from, to);
            values = nullable.values();
        } else {
            nodes.add(new ArrowFieldNode(to - from, 0));
            buffers.add(allocator.getEmpty());
        }
        if (values instanceof LongColumn longs) {
            addLongs(type, longs, from, to);
        } else if (values instanceof DoubleColumn doubles) {
            addFloats(type, doubles, from, to);
        } else if (values instanceof Bits128Column wide) {
            addWide(type, wide, from, to);
        } else if (values instanceof BytesColumn strings) {
            addStrings(strings, from, to);
        } else if (values instanceof ArrayColumn arrays) {
            addOffsets(arrays::start, from, to);
            add(((ArrayType) type).element(), arrays.elements(), arrays.start(from), arrays.start(to));
        } else {
            List<Column> elements = ((TupleColumn) values).elements();
            for (int i = 0; i < elements.size(); i++) {
                add(((TupleType) type).elements().get(i), elements.get(i), from, to);
            }
        }
    }

    private void addLongs(Type type, LongColumn column, int from, int to) {
        if (type == SimpleType.BOOL) {
            addBits(row -> column.getLong(row) != 0, from, to);
            return;
        }
        int width = ArrowFields.arrowType(type) instanceof ArrowType.Int integer
                ? integer.getBitWidth() / Byte.SIZE
                : type.isDate() ? Integer.BYTES : Long.BYTES;
        long factor = type instanceof ZonedType time ? time.unitsPerTick() : 1;
        ByteBuffer bytes = allocate((long) width * (to - from));
        for (int row = from; row < to; row++) {
            long value = column.getLong(row);
            switch (width) {
                case Byte.BYTES -> bytes.put((byte) value);
                case Short.BYTES -> bytes.putShort((short) value);
                case Integer.BYTES -> bytes.putInt((int) value);
                default -> bytes.putLong(value * factor);
            }
        }
    }

    private void addFloats(Type type, DoubleColumn column, int from, int to) {
        ByteBuffer bytes = allocate((long) (type == FLOAT32 ? Float.BYTES : Double.BYTES) * (to - from));
        for (int row = from; row < to; row++) {
            if (type == FLOAT32) {
                bytes.putFloat((float) column.getDouble(row));
            } else {
                bytes.putDouble(column.getDouble(row));
            }
        }
    }

    private void addWide(Type type, Bits128Column column, int from, int to) {
        ByteBuffer bytes = allocate(2L * Long.BYTES * (to - from));
        for (int row = from; row < to; row++) {
            if (type.kind() == TypeKind.DECIMAL) {
                bytes.putLong(column.low(row)).putLong(column.high(row));
            } else {
                bytes.putLong(Long.reverseBytes(column.high(row))).putLong(Long.reverseBytes(column.low(row)));
            }
        }
    }

    private void addStrings(BytesColumn column, int from, int to) {
        if (InvalidUtf8Escapes.isAscii(column.data(), column.start(from), column.start(to))) {
            addText(column, from, to);
            return;
        }
        addText(InvalidUtf8Escapes.escape(column, from, to), 0, to - from);
    }

    private void addText(BytesColumn column, int from, int to) {
        addOffsets(column::start, from, to);
        int length = column.start(to) - column.start(from);
        allocate(length).put(column.data(), column.start(from), length);
    }

    private void addOffsets(IntUnaryOperator start, int from, int to) {
        ByteBuffer bytes = allocate(Integer.BYTES * (to - from + 1L));
        int base = start.applyAsInt(from);
        for (int row = from; row <= to; row++) {
            bytes.putInt(start.applyAsInt(row) - base);
        }
    }

    private void addBits(IntPredicate isSet, int from, int to) {
        byte[] bits = new byte[(to - from) / Byte.SIZE + 1];
        for (int i = 0; i < to - from; i++) {
            if (isSet.test(from + i)) {
                bits[i / Byte.SIZE] |= (byte) (1 << (i % Byte.SIZE));
            }
        }
        allocate(bits.length).put(bits);
    }

    private ByteBuffer allocate(long sizeBytes) {
        ArrowBuf buffer = allocator.buffer(sizeBytes).writerIndex(sizeBytes);
        buffers.add(buffer);
        return buffer.nioBuffer(0, Math.toIntExact(sizeBytes)).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected void closeReadSource() {}
}
